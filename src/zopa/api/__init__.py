"""The public functions. `zopa` exports them, and each command is a thin call into one."""
