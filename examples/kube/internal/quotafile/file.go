// Package quotafile reads the quota file.
package quotafile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/berth/berth"
)

// ReadMounted reads one byte more than a ConfigMap can hold, so that a parser can refuse the file.
func ReadMounted(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	return data, errors.Join(err, file.Close())
}

// A File is a quota file, or none if it has no path. It must be polled, because
// the kubelet updates a mounted file by swapping a link above it.
type File struct {
	Path string
	// text and quotas are those of the last good file.
	text   []byte
	quotas []berth.Quota
}

// Read returns the quotas. With an error it returns those of the last good file.
func (f *File) Read() ([]berth.Quota, error) {
	if f.Path == "" {
		return nil, nil
	}
	text, err := ReadMounted(f.Path)
	if err != nil || f.text != nil && bytes.Equal(text, f.text) {
		return f.quotas, err
	}
	quotas, err := parseQuotas(text)
	if err != nil {
		return f.quotas, fmt.Errorf("%s: %w", f.Path, err)
	}
	f.text = text
	f.quotas = quotas
	return quotas, nil
}
