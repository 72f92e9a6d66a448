"""Runs a command under a seccomp filter that refuses it new Unix sockets, as agents' sandboxes do on Linux."""

import ctypes
import errno
import os
import platform
import socket
import struct
import sys

LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
CALL_NUMBER, FIRST_ARGUMENT = 0, 16
FAIL, ALLOW = 0x00050000, 0x7FFF0000
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, SECCOMP_MODE_FILTER = 22, 38, 2
SOCKET_CALL = {"x86_64": 41, "aarch64": 198}[platform.machine()]

steps = [
    (LOAD, 0, 0, CALL_NUMBER),
    (JUMP_IF_EQUAL, 0, 3, SOCKET_CALL),
    (LOAD, 0, 0, FIRST_ARGUMENT),
    (JUMP_IF_EQUAL, 0, 1, socket.AF_UNIX),
    (RETURN, 0, 0, FAIL | errno.EPERM),
    (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
prctl, number = ctypes.CDLL(None).prctl, ctypes.c_ulong
if prctl(PR_SET_NO_NEW_PRIVS, *map(number, [1, 0, 0, 0])) or prctl(
    PR_SET_SECCOMP, number(SECCOMP_MODE_FILTER), program
):
    sys.exit("the filter was refused")
os.execv(sys.argv[1], sys.argv[1:])
