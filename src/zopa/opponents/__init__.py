"""What a seat can infer about the other parties from its own sheet and the public moves.

Every model is an `OpponentModel`: it observes events, and forecasts how a party will take a deal.

| Model | Method | Used by |
|---|---|---|
| `RegressionModel` | Gaussian-process regression on one opponent's offers | `expert` |
| `KalmanModel` | An ensemble Kalman filter, for an opponent whose schedule is known | `fair` |
| `BilateralModel` | Bayesian weights on guessed sheets and strategies of one opponent | `bayes` |
| `MultilateralModel` | The same for every party at a table of three or more | `bayes`, `fair` |

`PrivateOracle` values each legal move by one of the two Bayesian models, and `shortlist` picks the
deals that are worth a look.
"""

from zopa.opponents.bilateral import BilateralModel
from zopa.opponents.kalman import KalmanModel
from zopa.opponents.model import given_anchor
from zopa.opponents.multilateral import MultilateralModel
from zopa.opponents.private_oracle import PrivateOracle, bayesian_model
from zopa.opponents.regression import RegressionModel
