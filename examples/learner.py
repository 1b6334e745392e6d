"""A random policy in the PettingZoo environment, against a script. It needs that extra."""

from own_agent import haggler

from zopa.interop.pettingzoo_env import NegotiationEnv

env = NegotiationEnv("delivery", render_mode="ansi")
env.reset(seed=1)
env.action_space("Buyer").seed(1)

for party in env.agent_iter():
    observation, reward, over, _, info = env.last()
    if over:
        print(f"{party}: {info['status']}, with a surplus of {reward:g}")
        env.step(None)
    elif party == "Buyer":
        env.step(env.action_space(party).sample(observation["action_mask"]))
    else:
        env.step(env.action(haggler(env.view(party))))

print(env.render())
