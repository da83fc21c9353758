package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/berth/berth"
)

// readFile reads one byte more than a ConfigMap can hold, so that a parser can refuse the file.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	return data, errors.Join(err, file.Close())
}

// A quotaWatcher keeps the scheduler's quotas equal to those of a file. It
// polls, because the kubelet updates a mounted file by swapping a link above it.
type quotaWatcher struct {
	path string
	// text and quotas are those of the last good file.
	text   []byte
	quotas []berth.Quota
}

// read reads the file, if there is one. After an error the last good quotas stay.
func (w *quotaWatcher) read() error {
	if w.path == "" {
		return nil
	}
	text, err := readFile(w.path)
	if err != nil || w.text != nil && bytes.Equal(text, w.text) {
		return err
	}
	quotas, err := parseQuotas(text)
	if err != nil {
		return fmt.Errorf("%s: %w", w.path, err)
	}
	w.text, w.quotas = text, quotas
	return nil
}

// start sets the quotas, and then follows the file until ctx ends.
func (w *quotaWatcher) start(ctx context.Context, running *sync.WaitGroup, h *host) {
	var applied []berth.Quota
	var complaint string
	refresh := func() {
		err := w.read()
		if !reflect.DeepEqual(applied, w.quotas) {
			h.change(func() { err = errors.Join(err, h.replaceQuotas(applied, w.quotas)) })
			applied = w.quotas
			h.log.Info("quotas set", "count", len(applied))
		}
		if text := fmt.Sprint(err); text != complaint {
			complaint = text
			h.logError("cannot use the quota file", err)
		}
	}
	refresh()
	running.Go(func() {
		for pause(ctx, time.Second) {
			refresh()
		}
	})
}

func (h *host) replaceQuotas(before, after []berth.Quota) (err error) {
	kept := map[string]bool{}
	for _, q := range after {
		kept[q.Name] = true
	}
	for _, q := range before {
		if !kept[q.Name] {
			h.scheduler.RemoveQuota(q.Name)
		}
	}
	for _, q := range after {
		err = errors.Join(err, h.scheduler.SetQuota(q))
	}
	return err
}
