package table

import "encoding/binary"

// Text is scanned in words of eight bytes, the first byte lowest. A byte is flagged by its top bit.
const (
	eachByte = 0x0101010101010101
	flagBits = 0x80 * eachByte
)

// firstWord returns the start of text. Bytes past its end may be anything.
func firstWord(text []byte) (word uint64) {
	if cap(text) >= 8 {
		return binary.LittleEndian.Uint64(text[:8])
	}
	for k, c := range text {
		word |= uint64(c) << (8 * k)
	}
	return word
}

// flagAbove flags the bytes that exceed an ASCII limit.
func flagAbove(word, limit uint64) uint64 {
	return (word&^flagBits + (0x7f-limit)*eachByte | word) & flagBits
}
