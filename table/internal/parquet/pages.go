package parquet

import (
	"hash/crc32"
	"io"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"
)

// modestPage is a size of page that is believed even if the footer gives the whole chunk less.
const modestPage = 4 << 20

// A pageStream is the part of a chunk that is yet to be read.
type pageStream struct {
	*source
	chunk       *chunk
	offset, end int64
}

func (s *source) pagesOf(group *rowGroup, leaf int) pageStream {
	column := &group.Columns[leaf]
	c := &column.Chunk
	switch {
	case column.OtherFile != "":
		fail(errUnsupported, "data in another file")
	case column.Cipher != nil:
		fail(errUnsupported, "encryption")
	}
	expect(c.start() > 0 && c.Size > 0 && c.Size <= s.file.Size()-c.start(), "a column lies outside the file")
	return pageStream{s, c, c.start(), c.start() + c.Size}
}

// read returns the next page as it is stored.
func (p *pageStream) read() (*format.PageHeader, input) {
	expect(p.offset < p.end, "a column has too few values")
	rest := io.NewSectionReader(p.file, p.offset, p.end-p.offset)
	p.input.Reset(rest)
	header, lent := new(format.PageHeader), p.memory
	if err := decodeThrift(header, p.input, rest.Size(), &lent); err != nil {
		fail(errDamaged, "the header of a page: %w", err)
	}
	fetched, _ := rest.Seek(0, io.SeekCurrent) // cannot fail
	p.offset += fetched - int64(p.input.Buffered()) + int64(header.CompressedPageSize)
	expect(header.CompressedPageSize >= 0 && p.offset <= p.end, "a page lies outside its column")

	p.stored = p.padded(p.stored, int(header.CompressedPageSize))
	readFull(p.input, p.stored)
	expect(header.CRC == 0 || header.CRC == checksum(p.stored), "a page fails its checksum")
	return header, p.stored
}

// open decompresses data to that size.
func (p *pageStream) open(data input, size int32) input {
	if p.chunk.Codec == format.Uncompressed || size == 0 && len(data) == 0 {
		return data
	}
	expect(0 <= size && int64(size) <= max(p.chunk.Uncompressed, modestPage), "a page is larger than its column")
	p.opened = p.padded(p.opened, int(size))
	got, err := p.decompress(p.chunk.Codec, p.opened, data)
	if err != nil {
		fail(errDamaged, "a page compressed with %v: %w", p.chunk.Codec, err)
	}
	expect(got == len(p.opened), "a page is not of the size that it says")
	return p.opened
}

// padded resizes a buffer, with the room after it that unpacking bits needs.
func (s *source) padded(buffer []byte, size int) []byte {
	return grow(&s.memory, buffer[:0], size+bitpack.PaddingInt64)[:size]
}

func checksum(page []byte) int32 { return int32(crc32.ChecksumIEEE(page)) }
