package elasticquota

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// stateVersion is that of the stored history. Each record is its quota and its resource,
// each a length and that many bytes, and then its tick, usage and present use. Numbers are signed varints.
const stateVersion = 1

func (h *history) save() []byte {
	if h.encoded != nil {
		return h.encoded
	}
	data := make([]byte, 0, 48*len(h.records))
	for _, r := range h.records {
		for _, name := range [...]string{r.quota, r.resource} {
			data = append(binary.AppendVarint(data, int64(len(name))), name...)
		}
		for _, n := range [...]int64{r.tick, int64(r.usage), int64(r.present)} {
			data = binary.AppendVarint(data, n)
		}
	}
	h.encoded = data
	return data
}

func (h *history) load(_ int, data []byte) error {
	for in := bytes.NewBuffer(data); in.Len() > 0; {
		r, err := readRecord(in)
		if err == nil && h.byName[r.subject] != nil {
			err = errors.New("it is there twice")
		}
		if err != nil {
			return fmt.Errorf("record %d of the history: %w", len(h.records)+1, err)
		}
		h.add(r)
	}
	return nil
}

func readRecord(in *bytes.Buffer) (*record, error) {
	r := &record{}
	for _, name := range [...]*string{&r.quota, &r.resource} {
		length, err := binary.ReadVarint(in)
		if err != nil || length < 0 || length > int64(in.Len()) {
			return nil, io.ErrUnexpectedEOF
		}
		*name = string(in.Next(int(length)))
	}
	for _, n := range [...]*int64{&r.tick, (*int64)(&r.usage), (*int64)(&r.present)} {
		var err error
		*n, err = binary.ReadVarint(in)
		if err != nil {
			return nil, io.ErrUnexpectedEOF
		}
	}
	if min(r.usage, r.present) < 0 || max(r.usage, r.present) > whole {
		return nil, errors.New("its use is no fraction of capacity")
	}
	return r, nil
}
