"""Runs a command and appends its wall time in seconds and peak memory in bytes to standard error.

On Linux a child's peak resident size starts at its parent's size, so this launcher imports little.
"""

import os
import sys
import time

if __name__ == "__main__":
    start_time = time.perf_counter()
    child_pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
    _, status, usage = os.wait4(child_pid, 0)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"\n{time.perf_counter() - start_time} {peak_bytes}", file=sys.stderr)
    sys.exit(os.waitstatus_to_exitcode(status))
