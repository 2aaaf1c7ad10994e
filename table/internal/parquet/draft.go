package parquet

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A page ends once it reaches either size.
const (
	pageRows  = 1 << 13
	pageBytes = 1 << 20
)

var (
	levelEncoding = rle.Encoding{BitWidth: 1}
	codeEncoding  rle.DictionaryEncoding
)

// pageBuffers serve all the columns of a writer.
type pageBuffers struct{ text, runs, body, compressed []byte }

// A draft is a chunk that waits for the end of its row group.
type draft struct {
	pages      [][]byte
	dictionary dictionary

	rows, nulls        int64
	size, uncompressed int64
	hasCodes           bool
}

// held returns about how many bytes the column needs for the current group.
func (c *column) held() int {
	// Nulls count as values do, because the buffer keeps the size of its fullest page.
	page := len(c.present) + max(len(c.values), len(c.present)*c.width()) + 4*len(c.codes)
	return int(c.size) + c.dictionary.size() + page
}

func (c *column) endPage() {
	if len(c.present) == 0 {
		return
	}
	header := format.DataPageHeader{NumValues: int32(len(c.present)), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	header.Statistics.NullCount = int64(bytes.Count(c.present, []byte{0}))
	c.rows, c.nulls = c.rows+int64(len(c.present)), c.nulls+header.Statistics.NullCount

	c.runs = sure(levelEncoding.EncodeLevels(c.runs, c.present))
	c.body = append(binary.LittleEndian.AppendUint32(c.body[:0], uint32(len(c.runs))), c.runs...)
	switch {
	case c.usesCodes():
		header.Encoding, c.hasCodes = format.RLEDictionary, true
		c.runs = sure(codeEncoding.EncodeInt32(c.runs, c.codes))
		c.body = append(c.body, c.runs...)
	case c.physical == format.Boolean:
		c.body = appendBits(c.body, c.values)
	default:
		c.body = append(c.body, c.values...)
	}
	c.pages = append(c.pages, c.seal(format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(header)}, c.body))
	c.present, c.values, c.codes = c.present[:0], c.values[:0], c.codes[:0]
	if c.physical == format.ByteArray && cap(c.values) > c.held() {
		c.values = nil // text that compresses well would hold memory that no count sees
	}
}

func appendBits(packed, bits []byte) []byte {
	for eight := range slices.Chunk(bits, 8) {
		var b byte
		for k, bit := range eight {
			b |= bit << k
		}
		packed = append(packed, b)
	}
	return packed
}

// seal returns a page as it goes in the file.
func (c *column) seal(header format.PageHeader, body []byte) []byte {
	c.compressed = s2.EncodeSnappy(c.compressed[:cap(c.compressed)], body)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(c.compressed))
	header.CRC = checksum(c.compressed)
	head := sure(thrift.Marshal(&compact, &header))
	c.size += int64(len(head) + len(c.compressed))
	c.uncompressed += int64(len(head) + len(body))
	return append(head, c.compressed...)
}

// endChunk returns the pages of the current group, which are to go at offset.
func (c *column) endChunk(offset int64) (format.ColumnMetaData, [][]byte) {
	c.endPage()
	pages := c.pages
	meta := format.ColumnMetaData{
		Type: c.physical, PathInSchema: []string{c.Name}, Codec: format.Snappy, Encoding: []format.Encoding{format.Plain, format.RLE},
		NumValues: c.rows, Statistics: format.Statistics{NullCount: c.nulls}, DataPageOffset: offset,
	}
	if c.hasCodes {
		header := format.DictionaryPageHeader{NumValues: int32(c.dictionary.entries)}
		page := c.seal(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, c.dictionary.encoded)
		pages = slices.Insert(pages, 0, page)
		meta.Encoding = append(meta.Encoding, format.RLEDictionary)
		meta.DictionaryPageOffset, meta.DataPageOffset = offset, offset+int64(len(page))
	}
	meta.TotalCompressedSize, meta.TotalUncompressedSize = c.size, c.uncompressed
	c.hasNulls, c.draft = c.hasNulls || c.nulls > 0, draft{}
	return meta, pages
}
