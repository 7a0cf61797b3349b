"""Builds tar archives, Arrow data, WET files and compressed frames in memory."""

import functools
import io
import struct
import subprocess
import tarfile
import zlib

import pyarrow as pa


def tar(members, **options):
    """`members` maps names to contents, or to the TarInfo of a link."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w", **options) as archive:
        for name, content in members.items():
            if isinstance(content, tarfile.TarInfo):
                archive.addfile(content)
                continue
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def _arrow(new_writer, columns, rows, options):
    file, table = io.BytesIO(), pa.table(columns)
    with new_writer(file, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, rows)
    return file.getvalue()


def arrow_stream(columns, rows=None, **options):
    return _arrow(pa.ipc.new_stream, columns, rows, options)


def arrow_file(columns, rows=None, **options):
    return _arrow(pa.ipc.new_file, columns, rows, options)


def warc_record(block, kind="conversion"):
    data = block.encode() if isinstance(block, str) else block
    header = f"WARC/1.0\r\nWARC-Type: {kind}\r\nContent-Length: {len(data)}\r\n\r\n"
    return header.encode() + data + b"\r\n\r\n"


def lz4(data):
    return pa.compress(data, "lz4", asbytes=True)


def bgzf_block(data):
    packer = zlib.compressobj(wbits=-15)
    body = packer.compress(data) + packer.flush()
    header = b"\x1f\x8b\x08\x04" + bytes(6) + struct.pack("<H2sHH", 6, b"BC", 2, len(body) + 25)
    return header + body + struct.pack("<II", zlib.crc32(data), len(data))


def in_frames(codec, data, size):
    """Compressed in frames or blocks of `size` bytes, as "zst", "bgz" or "xz"."""
    if codec == "xz":
        command = ["xz", "-0", f"--block-size={size}"]
        return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout
    pack = (
        bgzf_block if codec == "bgz" else functools.partial(pa.compress, codec="zstd", asbytes=True)
    )
    return b"".join(pack(data[at : at + size]) for at in range(0, len(data) + size, size))
