package parquet

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A decompressor never gives more than a page says that it has. The codecs of parquet-go grow their
// output without limit, and that for LZ4 does so on any damage.
type decompressor struct {
	gzip   *gzip.Reader
	brotli *brotli.Reader
	zstd   *zstd.Decoder
}

// decompress returns the size of the result, which is in out if it is the size of out.
func (d *decompressor) decompress(codec format.CompressionCodec, out, data []byte) (size int, err error) {
	switch codec {
	case format.Snappy:
		if size, err = s2.DecodedLen(data); err == nil && size == len(out) {
			_, err = s2.Decode(out, data)
		}
	case format.Zstd:
		if d.zstd == nil {
			if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
				return 0, err
			}
		}
		out, err = d.zstd.DecodeAll(data, out[:0])
		size = len(out)
	case format.Gzip:
		if d.gzip == nil {
			d.gzip = new(gzip.Reader)
		}
		return inflate(d.gzip, out, data)
	case format.Brotli:
		if d.brotli == nil {
			d.brotli = brotli.NewReader(nil)
		}
		return inflate(d.brotli, out, data)
	case format.Lz4:
		if isHadoop := unframeLZ4(out, data); isHadoop {
			return len(out), nil
		}
		fallthrough
	case format.Lz4Raw:
		return lz4.UncompressBlock(data, out)
	default:
		fail(errUnsupported, "compression number %d (%v)", codec, codec)
	}
	return size, err
}

type stream interface {
	io.Reader
	Reset(io.Reader) error
}

func inflate(s stream, out, data []byte) (int, error) {
	if err := s.Reset(bytes.NewReader(data)); err != nil {
		return 0, err
	}
	size, err := io.ReadFull(s, out)
	if err != nil {
		return size, err
	}
	// A stream checks its own sum only at its end.
	extra, err := io.Copy(io.Discard, io.LimitReader(s, 1))
	return size + int(extra), err
}

// unframeLZ4 fills out from Hadoop's frames: each is its size, and then blocks that follow their lengths.
func unframeLZ4(out []byte, data input) bool {
	length := func() int { return int(binary.BigEndian.Uint32(data.take(4))) }
	return attempt(func() {
		for len(out) > 0 {
			for end := len(out) - length(); len(out) > end; {
				size, err := lz4.UncompressBlock(data.take(length()), out)
				expect(err == nil, "it is no block")
				out = out[size:]
			}
		}
	}) == nil
}
