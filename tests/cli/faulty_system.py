"""Makes the system misbehave for one run, by a library that is preloaded into it."""

import os
import subprocess
from pathlib import Path

import pytest

from cli import TOKMILL

NO_LOCKS = """
#include <errno.h>
int flock(int descriptor, int operation) { errno = ENOSYS; return -1; }
"""
LOCKS_THAT_ALWAYS_SUCCEED = "int flock(int descriptor, int operation) { return 0; }"
INDEX_CANNOT_BE_RENAMED = """
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
int rename(const char* from, const char* to) {
  if (strstr(to, ".idx") == NULL) return renameat(AT_FDCWD, from, AT_FDCWD, to);
  errno = EIO;
  return -1;
}
"""
KILLED_AT_ENGLISH_DICTIONARY = """
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
int rename(const char* from, const char* to) {
  if (strstr(to, "dict.en.txt") != NULL) raise(SIGKILL);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
"""


def preloading(source):
    """The variables for a run in which this C code replaces the system's functions."""
    library = Path("../preloaded.so").resolve()
    compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-x", "c", "-", "-o", library]
    subprocess.run(compiler, input=source.encode(), check=True)
    sanitizing = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return os.environ | {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizing}


def skip_if_sanitized():
    program = Path(TOKMILL).read_bytes()
    if b"__asan_init" in program or b"__tsan_init" in program:
        pytest.skip("sanitizers take memory, and terabytes of address space")
