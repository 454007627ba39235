package msbinary

import (
	"bytes"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha1"
	"encoding/binary"
	"hash"
	"slices"

	"golang.org/x/text/encoding/unicode"

	"github.com/docmesh/docmesh/libs/parsers/office"
)

// standardPassword is what Excel encrypts a workbook with when it is only locked against
// changes, and so must open without asking (MS-XLS 2.2.10).
const standardPassword = "VelvetSweatshop"

// blockCipher derives the RC4 key of each block of a stream.
type blockCipher struct {
	newHash func() hash.Hash
	secret  []byte
	keySize int
}

func (c blockCipher) sum(parts ...[]byte) []byte {
	h := c.newHash()
	h.Write(slices.Concat(parts...))
	return h.Sum(nil)
}

func (c blockCipher) decrypt(block int, data []byte) []byte {
	const shortKey, fullKey = 5, 16
	key := c.sum(c.secret, binary.LittleEndian.AppendUint32(nil, uint32(block)))[:c.keySize]
	if c.keySize == shortKey {
		key = append(key, make([]byte, fullKey-shortKey)...)
	}
	stream, _ := rc4.NewCipher(key) // The key's size is valid.
	plain := make([]byte, len(data))
	stream.XORKeyStream(plain, data)
	return plain
}

// standardCipher reads a FilePass record, and reports whether the standard password fits it.
func standardCipher(description office.Bytes) (c blockCipher, fits bool) {
	const usesRC4, saltSize = 1, 16
	password, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(standardPassword))
	var verifier office.Bytes
	if description.U16(2) == 1 {
		c = blockCipher{newHash: md5.New, keySize: md5.Size}
		c.secret = c.sum(bytes.Repeat(append(c.sum(password)[:5], description.Slice(6, saltSize)...), 16))[:5]
		verifier = description.Slice(6+saltSize, saltSize+md5.Size)
	} else {
		header, rest := description.From(14), description.From(14+description.U32(10))
		c = blockCipher{newHash: sha1.New, keySize: min(max(header.U32(16)/8, 5), 16)}
		c.secret = c.sum(rest.Slice(4, saltSize), password)
		verifier = slices.Concat(rest.Slice(4+saltSize, saltSize), rest.Slice(8+2*saltSize, sha1.Size))
	}
	verifier = c.decrypt(0, verifier)
	return c, description.U16(0) == usesRC4 && bytes.Equal(c.sum(verifier.Slice(0, saltSize)), verifier.From(saltSize))
}

// unlock decrypts the records after the current one in place, unless they need a password of the user's.
func (b *biff) unlock(stream office.Bytes) error {
	const blockSize, sheetOffsetSize = 1024, 4
	cipher, fits := standardCipher(b.body)
	if !fits {
		return office.Protected()
	}
	plain := make(office.Bytes, 0, len(stream))
	for block := range slices.Chunk(stream, blockSize) {
		plain = append(plain, cipher.decrypt(len(plain)/blockSize, block)...)
	}
	// Headers, sheet offsets and the records that start a sheet are stored as they are.
	for rest := *b; rest.next(); {
		body := rest.body
		if rest.kind == biffSheet {
			body = body.From(sheetOffsetSize)
		}
		if rest.kind != biffBegin {
			copy(body, plain.From(len(stream)-len(rest.rest)-len(body)))
		}
	}
	return nil
}
