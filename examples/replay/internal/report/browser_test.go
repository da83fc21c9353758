package report_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A browser is a headless Chromium with one tab, driven over the DevTools pipe:
// JSON messages that end in a zero byte, on its descriptors 3 and 4.
type browser struct {
	t         *testing.T
	in        *os.File
	out       *bufio.Reader
	calls     int
	session   string
	navigated bool
	// complaints has every console message, exception and request for anything
	// but the page itself.
	complaints []string
}

type message struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	path := ""
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if found, err := exec.LookPath(name); err == nil {
			path = found
		}
	}
	if path == "" {
		t.Skip("there is no Chromium on PATH")
	}
	// Not t.TempDir: the browser's helpers may still write as the test ends.
	profile, err := os.MkdirTemp("", "chromium") //nolint:usetesting // see above
	require.NoError(t, err)
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking " +
		"--disable-component-update --disable-sync --remote-debugging-pipe")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	theirIn, in, err := os.Pipe()
	require.NoError(t, err)
	out, theirOut, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, out.SetReadDeadline(time.Now().Add(8*time.Minute)))
	cmd := exec.CommandContext(t.Context(), path, append(args, "--user-data-dir="+profile, "about:blank")...)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	cmd.Cancel, cmd.WaitDelay = in.Close, 5*time.Second // it quits when its pipe closes
	require.NoError(t, cmd.Start())
	require.NoError(t, theirIn.Close())
	require.NoError(t, theirOut.Close())
	t.Cleanup(func() { _, _, _ = cmd.Wait(), out.Close(), os.RemoveAll(profile) })

	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	var tab struct{ TargetID, SessionID string }
	require.NoError(t, json.Unmarshal(b.call("Target.createTarget", map[string]any{"url": "about:blank"}), &tab))
	require.NoError(t, json.Unmarshal(b.call("Target.attachToTarget", map[string]any{"targetId": tab.TargetID, "flatten": true}), &tab))
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", map[string]any{})
	}
	b.call("Emulation.setFocusEmulationEnabled", map[string]any{"enabled": true})
	return b
}

func (b *browser) receive() message {
	text, err := b.out.ReadBytes(0)
	require.NoError(b.t, err)
	var m message
	require.NoError(b.t, json.Unmarshal(text[:len(text)-1], &m))
	switch m.Method {
	case "Page.frameNavigated":
		b.navigated = true
	case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
		b.complaints = append(b.complaints, string(m.Params))
	case "Network.requestWillBeSent":
		var p struct {
			Type    string
			Request struct{ URL string }
		}
		require.NoError(b.t, json.Unmarshal(m.Params, &p))
		if p.Type != "Document" && !strings.HasPrefix(p.Request.URL, "data:") {
			b.complaints = append(b.complaints, "request for "+p.Request.URL)
		}
	}
	return m
}

func (b *browser) call(method string, params map[string]any) json.RawMessage {
	b.calls++
	request := map[string]any{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, err := json.Marshal(request)
	require.NoError(b.t, err)
	_, err = b.in.Write(append(text, 0))
	require.NoError(b.t, err)
	for {
		if m := b.receive(); m.ID == b.calls {
			require.Empty(b.t, string(m.Error), method)
			return m.Result
		}
	}
}

// open loads a file, and waits until the table of jobs is drawn.
func (b *browser) open(path string) {
	b.navigate(func() {
		b.call("Page.navigate", map[string]any{"url": (&url.URL{Scheme: "file", Path: path}).String()})
	})
}

// navigate leaves the page by calling leave, and waits until the next is drawn.
func (b *browser) navigate(leave func()) {
	b.navigated = false
	leave()
	for !b.navigated {
		b.receive()
	}
	for b.text("#count") == "" && len(b.complaints) == 0 {
		time.Sleep(20 * time.Millisecond)
	}
	require.Empty(b.t, b.complaints)
}

func (b *browser) resize(width int) {
	b.call("Emulation.setDeviceMetricsOverride", map[string]any{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false})
}

func (b *browser) eval(expression string) string {
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	require.NoError(b.t, json.Unmarshal(b.call("Runtime.evaluate", map[string]any{"expression": "String(" + expression + ")"}), &answer))
	require.Empty(b.t, string(answer.ExceptionDetails), expression)
	return answer.Result.Value
}

// each joins, with "|", a function's results for the visible elements that match.
func (b *browser) each(selector, function string) string {
	return b.eval("[...document.querySelectorAll('" + selector + "')].filter((e) => e.checkVisibility()).map(" + function + ").join('|')")
}

// text joins the texts of the visible elements that match.
func (b *browser) text(selector string) string {
	return b.each(selector, `(e) => (e.innerText ?? "").replace(/\s+/g, " ").trim()`)
}

// point moves the mouse to a fraction of the width of the first element that matches.
func (b *browser) point(selector string, fraction float64) (x, y float64) {
	_, err := fmt.Sscan(b.eval(fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return (box.left + %g * box.width) + " " + (box.top + box.height / 2);
	})(document.querySelector('%s'))`, fraction, selector)), &x, &y)
	require.NoError(b.t, err)
	b.call("Input.dispatchMouseEvent", map[string]any{"type": "mouseMoved", "x": x, "y": y})
	return x, y
}

func (b *browser) click(selector string) {
	x, y := b.point(selector, 0.5)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", map[string]any{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

func (b *browser) focus(selector string) {
	b.eval("document.querySelector('" + selector + "').focus()")
}

func (b *browser) press(keys ...string) {
	codes := map[string]int{"Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowRight": 39, "ArrowDown": 40}
	for _, key := range keys {
		text := map[string]string{"Enter": "\r"}[key]
		b.call("Input.dispatchKeyEvent", map[string]any{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key], "text": text})
		b.call("Input.dispatchKeyEvent", map[string]any{"type": "keyUp", "key": key, "windowsVirtualKeyCode": codes[key]})
	}
}

// search types over what is in the search box.
func (b *browser) search(words string) {
	b.eval("[search.focus(), search.select()]")
	b.call("Input.insertText", map[string]any{"text": words})
}
