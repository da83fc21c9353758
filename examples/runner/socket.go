package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	maxRequestBytes = 1 << 20
	// patience bounds one command.
	patience = time.Minute
)

// A request is one command. A connection carries one, and its reply, as JSON.
type request struct {
	Command string
	// Job is an ID or a name.
	Job    string
	File   *jobFile
	DryRun bool
	// Deadline is the time until a drain's deadline, if it has one.
	Deadline *time.Duration
}

type reply struct{ Text, Error string }

func socketPath(dir string) string { return filepath.Join(dir, "socket") }

// makePrivate makes the folder if need be, and checks it.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return checkPrivate(dir)
}

// checkPrivate refuses a folder that another user can enter. Whoever can open the
// socket in it can run commands as this user, and whoever can replace that reads the jobs.
func checkPrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s must be yours and closed to others: name a new folder, or run chmod 700 on it", dir)
	}
	return nil
}

// listen is called with the database locked, so a socket that is there is a dead server's.
func listen(dir string) (net.Listener, error) {
	path := socketPath(dir)
	if most := len(syscall.RawSockaddrUnix{}.Path) - 1; len(path) > most {
		return nil, fmt.Errorf("%s is longer than the %d bytes that the path of a socket may have", path, most)
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	return listener, os.Chmod(path, 0o600)
}

// answerAll returns when the listener is closed.
func answerAll(listener net.Listener, answer func(request) (string, error)) {
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			slog.Warn("cannot accept a command", "error", err)
			time.Sleep(time.Second)
		default:
			go answerOne(conn, answer)
		}
	}
}

func answerOne(conn net.Conn, answer func(request) (string, error)) {
	defer func() { _ = conn.Close() }()
	var req request
	var rep reply
	err := errors.Join(conn.SetDeadline(time.Now().Add(patience)), json.NewDecoder(io.LimitReader(conn, maxRequestBytes)).Decode(&req))
	if err == nil {
		rep.Text, err = answer(req)
	}
	if err != nil {
		rep.Error = err.Error()
	}
	// A client that has gone needs no reply.
	_ = json.NewEncoder(conn).Encode(rep)
}

// ask sends a request to the server of a folder.
func ask(dir string, req request) (string, error) {
	if err := checkPrivate(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	conn, err := net.Dial("unix", socketPath(dir))
	if err != nil {
		return "", fmt.Errorf(`no runner answers: start one with "runner serve" (%w)`, err)
	}
	defer func() { _ = conn.Close() }()
	var rep reply
	if err := errors.Join(conn.SetDeadline(time.Now().Add(patience)), json.NewEncoder(conn).Encode(req), json.NewDecoder(conn).Decode(&rep)); err != nil {
		return "", fmt.Errorf(`the runner gave no reply, so see with "runner list" whether the command took effect (%w)`, err)
	}
	if rep.Error != "" {
		return "", errors.New(rep.Error)
	}
	return rep.Text, nil
}
