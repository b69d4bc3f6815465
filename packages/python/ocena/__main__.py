"""`python -m ocena` is the binary."""

import os
import signal
import subprocess
import sys

from . import find_binary


def main() -> None:
    command = [find_binary(), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches both, and the binary decides when to end.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    # Python ignores these two, and the binary and its agents would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
