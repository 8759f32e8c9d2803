"""The kinds of compressed file that are read and written. Each is one entry of CODECS.

A codec's library is imported when it is first used, since most runs need none.
"""

from __future__ import annotations

import sys
from collections.abc import Callable

from streamsort.base.sizes import MIB

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Codec:
    """`decoder` makes an object like bz2.BZ2Decompressor, and `encoder` one like its compressor."""

    def __init__(
        self,
        name: str,
        suffix: str,
        signatures: tuple[bytes, ...],
        decoder: Callable[[], Any],
        encoder: Callable[[], Any],
        memory: int,
        allows_padding: Callable[[int, bool], bool] = lambda zeros, at_end: False,
    ) -> None:
        self.name = name
        self.suffix = suffix
        self.signatures = signatures  # how its files start
        self.decoder = decoder
        self.encoder = encoder
        self.memory = memory  # to read a file that the codec's own tool wrote by default
        self.allows_padding = allows_padding  # of so many zero bytes after a stream


def zstd() -> Any:
    from importlib import import_module

    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def _zstd_encoder() -> Any:
    return zstd().ZstdCompressor(options={zstd().CompressionParameter.checksum_flag: True})


def _gzip_decoder() -> Any:
    from isal import igzip_lib

    return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)


def _gzip_encoder() -> Any:
    from isal import isal_zlib

    with_gzip_header = 16 + isal_zlib.MAX_WBITS
    return isal_zlib.compressobj(wbits=with_gzip_header)


def _zlib_decoder() -> Any:
    from isal import igzip_lib

    return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)


def _zlib_encoder() -> Any:
    import zlib

    return zlib.compressobj()


def _bzip2_decoder() -> Any:
    import bz2

    return bz2.BZ2Decompressor()


def _bzip2_encoder() -> Any:
    import bz2

    return bz2.BZ2Compressor(4)  # a higher level would not fit beside a small buffer


def _xz_decoder() -> Any:
    import lzma

    return lzma.LZMADecompressor()


def _xz_encoder() -> Any:
    import lzma

    return lzma.LZMACompressor(preset=0)  # nor would a higher preset


_BZIP2_SIGNATURES = tuple(
    b"BZh%d%b" % (level, first)
    for level in range(1, 10)
    for first in (b"1AY&SY", b"\x17rE8P\x90")  # a block, or the end of an empty stream
)
_ZSTD_FRAMES_TO_SKIP = tuple(b"%c*M\x18" % first for first in range(0x50, 0x60))

CODECS = (
    Codec(
        "gzip",
        ".gz",
        signatures=(b"\x1f\x8b\x08",),
        decoder=_gzip_decoder,
        encoder=_gzip_encoder,
        memory=MIB // 2,
        allows_padding=lambda zeros, at_end: at_end,
    ),
    Codec(
        "bzip2",
        ".bz2",
        signatures=_BZIP2_SIGNATURES,
        decoder=_bzip2_decoder,
        encoder=_bzip2_encoder,
        memory=4 * MIB,
        allows_padding=lambda zeros, at_end: at_end,
    ),
    Codec(
        "xz",
        ".xz",
        signatures=(b"\xfd7zXZ\0",),
        decoder=_xz_decoder,
        encoder=_xz_encoder,
        memory=9 * MIB,
        allows_padding=lambda zeros, at_end: zeros % 4 == 0,
    ),
    Codec(
        "zstd",
        ".zst",
        signatures=(b"\x28\xb5\x2f\xfd", *_ZSTD_FRAMES_TO_SKIP),
        decoder=lambda: zstd().ZstdDecompressor(),
        encoder=_zstd_encoder,
        memory=3 * MIB,
    ),
    Codec(
        "zlib",  # Hadoop's default
        ".deflate",
        signatures=(b"x\x9c", b"x\xda"),  # at lower levels, it starts as text might
        decoder=_zlib_decoder,
        encoder=_zlib_encoder,
        memory=MIB // 2,
    ),
)


def codec_named_by(path: str) -> Codec | None:
    return next((codec for codec in CODECS if path.endswith(codec.suffix)), None)


def is_compressed(path: str) -> bool:
    return codec_named_by(path) is not None


def suffix_of(path: str) -> str:
    """Such as `.csv`, in lower case and from before any suffix of compression."""
    name = path.lower()
    codec = codec_named_by(name)
    _, dot, suffix = name.removesuffix(codec.suffix if codec else "").rpartition(".")
    return dot + suffix if dot else ""
