"""A study from plan to report. Run it again and it resumes."""

from pathlib import Path

import zopa

STUDY = Path(__file__).with_name("study.yaml")
RUN = Path("runs/holding-firm")

plan = zopa.run(STUDY, dry_run=True)
print(f"Planned: {plan['assignments']} negotiations, for ${plan['worst_case_usd']} at most")

status = zopa.run(STUDY, RUN)
print(f"Finished: {status['finished']}; the audit passes: {zopa.verify(RUN)['ok']}")

print(zopa.analyze(RUN))
zopa.write_report(RUN, "holding-firm-report")
print("Open holding-firm-report/index.html")
