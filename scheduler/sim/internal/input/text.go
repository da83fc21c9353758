// Package input holds what the workload readers share: bounded text, numbers,
// and a list of faults.
package input

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a trace file, after it is unpacked.
const (
	MaxTraceBytes = 256 << 20
	MaxLines      = 10_000_000
	MaxLineBytes  = 64 << 10
)

// MaxTitleLines bounds the lines of text above a trace's header or first job.
const MaxTitleLines = 100

// MaxNameBytes bounds a name, as Kubernetes does.
const MaxNameBytes = 253

// Text returns the UTF-8 text of r, which is UTF-8 or has a byte order mark.
// Reading fails once r has given more than limit bytes.
func Text(r io.Reader, limit int64) io.Reader {
	return transform.NewReader(Bounded(r, limit), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// Bounded returns a reader that fails once r has given more than limit bytes,
// or at once if r is a file that is larger.
func Bounded(r io.Reader, limit int64) io.Reader {
	b := &bounded{r: r, limit: limit}
	if f, ok := r.(fs.File); ok {
		if info, err := f.Stat(); err == nil && info.Size() > limit {
			b.read = info.Size()
		}
	}
	return b
}

type bounded struct {
	r           io.Reader
	read, limit int64
}

func (b *bounded) Read(p []byte) (n int, err error) {
	if b.read <= b.limit {
		n, err = b.r.Read(p)
		b.read += int64(n)
	}
	if b.read > b.limit {
		return 0, fmt.Errorf("the file is larger than the limit of %d MiB", b.limit>>20)
	}
	return n, err
}

// Lines returns the text of a trace, plain or gzipped, with every line ended by
// "\n". Reading fails past a limit on the size, the number of lines or the length of one.
func Lines(r io.Reader) io.Reader {
	return &lines{r: Text(unpack(Bounded(r, MaxTraceBytes)), MaxTraceBytes)}
}

type lines struct {
	r             io.Reader
	count, length int
	afterCR       bool
}

func (l *lines) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		n = l.replaceCR(p[:n])
	}
	for line := range bytes.Lines(p[:n]) {
		if l.length += len(line); l.length > MaxLineBytes {
			return 0, fmt.Errorf("line %d is longer than the limit of %d KiB", l.count+1, MaxLineBytes>>10)
		}
		if line[len(line)-1] == '\n' {
			l.count, l.length = l.count+1, 0
		}
	}
	if l.count > MaxLines {
		return 0, fmt.Errorf("the file has more lines than the limit of %d", MaxLines)
	}
	return n, err
}

// replaceCR turns "\r\n" and "\r" into "\n" in place, and returns the new length.
func (l *lines) replaceCR(p []byte) (kept int) {
	for _, c := range p {
		repeat := c == '\n' && l.afterCR
		if l.afterCR = c == '\r'; l.afterCR {
			c = '\n'
		}
		if !repeat {
			p[kept] = c
			kept++
		}
	}
	return kept
}

// CheckText returns an error if decoding had to replace some bytes of text.
func CheckText(text string) error {
	if strings.ContainsRune(text, utf8.RuneError) {
		return fmt.Errorf("%s is not UTF-8: save the file as UTF-8", Quote(text))
	}
	return nil
}

// CheckName returns an error if text cannot be a name.
func CheckName(text string) error {
	if text == "" || len(text) > MaxNameBytes {
		return fmt.Errorf("a name must have between 1 and %d bytes, and this has %d", MaxNameBytes, len(text))
	}
	return CheckText(text)
}

// Quote returns text in quotes for a message, cut short if it is long.
func Quote(text string) string {
	const most = 60
	if utf8.RuneCountInString(text) > most {
		return fmt.Sprintf("%.*q...", most, text)
	}
	return fmt.Sprintf("%q", text)
}
