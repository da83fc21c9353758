package input

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// unpack returns the content of r, which may be gzipped.
func unpack(r io.Reader) io.Reader {
	b := bufio.NewReader(r)
	magic, err := b.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return &unpacked{err: err}
	}
	if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return b
	}
	z, err := gzip.NewReader(b)
	return &unpacked{z, err}
}

// unpacked reads gzip data, and says in plain words what is wrong with it.
type unpacked struct {
	z   *gzip.Reader
	err error
}

func (u *unpacked) Read(p []byte) (n int, err error) {
	if u.err == nil {
		n, u.err = u.z.Read(p)
	}
	if _, corrupt := errors.AsType[flate.CorruptInputError](u.err); corrupt {
		return n, fmt.Errorf("the gzip data is damaged: %w", u.err)
	}
	if errors.Is(u.err, io.ErrUnexpectedEOF) {
		return n, errors.New("the gzip data ends too soon: the file is cut short")
	}
	return n, u.err
}
