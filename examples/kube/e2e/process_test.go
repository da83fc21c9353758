package e2e

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// A process is the program, running as the shipped service account.
type process struct {
	c       *cluster
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// start runs the program against the API server, or against a tap in front of it.
func (c *cluster) start(through *tap, args ...string) *process {
	server := &api.Cluster{Server: controlPlane.env.Config.Host, CertificateAuthorityData: controlPlane.env.Config.CAData}
	if through != nil {
		server = &api.Cluster{Server: through.server.URL, InsecureSkipTLSVerify: true}
	}
	dir := c.TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	require.NoError(c, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"test": server},
		AuthInfos:      map[string]*api.AuthInfo{"test": {Token: controlPlane.token}},
		Contexts:       map[string]*api.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, kubeconfig))

	p := &process{c: c, logPath: filepath.Join(dir, "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logPath)
	require.NoError(c, err)
	p.cmd = exec.Command(os.Args[0], append([]string{
		"-kubeconfig", kubeconfig, "-listen", "127.0.0.1:0", "-lease", "10m",
		"-config", filepath.Join(c.dir, "scheduler.yaml"), "-quotas", filepath.Join(c.dir, "quotas.yaml"),
	}, args...)...)
	p.cmd.Env, p.cmd.Stderr = []string{runMain + "=1"}, log
	require.NoError(c, p.cmd.Start())
	require.NoError(c, log.Close())
	go func() {
		_ = p.cmd.Wait() // exitCode tells
		close(p.exited)
	}()
	c.Cleanup(func() {
		p.kill()
		assert.NotContains(c, p.log(), "DATA RACE")
		assert.NotContains(c, p.log(), "panic")
		assert.NotContains(c, p.log(), "is forbidden")
		assert.NotContains(c, p.log(), "cannot note")
		assert.NotContains(c, p.log(), "cannot count")
		if c.Failed() {
			c.Log(p.log())
		}
	})
	p.awaitLog("msg=listening")
	return p
}

// restart kills a process and starts another, without the wait for the lease to run out.
func (c *cluster) restart(p *process, through *tap) *process {
	p.kill()
	c.dropLease()
	p = c.start(through)
	p.awaitLog("msg=scheduling")
	return p
}

func (c *cluster) dropLease() {
	require.NoError(c, c.admin.CoordinationV1().Leases(system).Delete(c.Context(), "berth", metav1.DeleteOptions{}))
}

func (p *process) log() string {
	data, err := os.ReadFile(p.logPath)
	require.NoError(p.c, err)
	return string(data)
}

func (p *process) awaitLog(text string) {
	p.c.Helper()
	p.c.await("the log has "+text, func() bool { return strings.Contains(p.log(), text) })
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// stop asks the process to end, and requires that it does so cleanly.
func (p *process) stop() {
	require.NoError(p.c, p.cmd.Process.Signal(syscall.SIGTERM))
	require.Zero(p.c, p.exitCode())
}

func (p *process) exitCode() int {
	p.c.await("the process ends", func() bool { return closed(p.exited) })
	return p.cmd.ProcessState.ExitCode()
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (p *process) get(path string) string {
	address := regexp.MustCompile(`msg=listening address=(\S+)`).FindStringSubmatch(p.log())[1]
	response, err := http.Get("http://" + address + path)
	require.NoError(p.c, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(p.c, err)
	require.NoError(p.c, response.Body.Close())
	require.Equal(p.c, http.StatusOK, response.StatusCode, string(body))
	return string(body)
}

// metric returns the value of a series, or 0 if there is none yet.
func (p *process) metric(series string) float64 {
	for line := range strings.Lines(p.get("/metrics")) {
		if text, ok := strings.CutPrefix(line, series+" "); ok {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			require.NoError(p.c, err)
			return value
		}
	}
	return 0
}

// A tap stands between the program and the API server. It records the server's
// answers, and lets a test step in at a chosen request.
type tap struct {
	c      *cluster
	server *httptest.Server

	mu      sync.Mutex
	answers map[string][]int
	// levels has the UID of the priority level that last served each request.
	levels      map[string]string
	permissions map[string]bool
	traps       map[string]http.HandlerFunc
	unanswered  []string
	proxy       http.Handler
}

func (c *cluster) newTap() *tap {
	target, err := url.Parse(controlPlane.env.Config.Host)
	require.NoError(c, err)
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(controlPlane.env.Config))
	require.NoError(c, err)
	t := &tap{c: c, answers: map[string][]int{}, levels: map[string]string{}, permissions: map[string]bool{}, traps: map[string]http.HandlerFunc{}}
	t.proxy = &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ModifyResponse: func(r *http.Response) error {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.answers[requestName(r.Request)] = append(t.answers[requestName(r.Request)], r.StatusCode)
			t.permissions[permissionOf(r.Request)] = true
			t.levels[requestName(r.Request)] = r.Header.Get("X-Kubernetes-PF-PriorityLevel-UID")
			return nil
		},
	}
	t.server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.mu.Lock()
		trap := t.traps[requestName(r)]
		delete(t.traps, requestName(r))
		if slices.Contains(t.unanswered, requestName(r)) {
			trap = hang
		}
		t.mu.Unlock()
		if trap == nil {
			trap = t.proxy.ServeHTTP
		}
		trap(w, r)
	}))
	c.Cleanup(t.server.Close)
	return t
}

// requestName gives names such as "POST pods/a/binding" and "WATCH nodes".
func requestName(r *http.Request) string {
	method := r.Method
	if r.URL.Query().Has("watch") {
		method = "WATCH"
	}
	return method + " " + pathPrefix.ReplaceAllString(r.URL.Path, "")
}

var pathPrefix = regexp.MustCompile(`^/(api|apis/[^/]+)/v[^/]+/(namespaces/[^/]+/)?`)

// codes returns the status codes with which the server answered requests of a name.
func (t *tap) codes(name string) []int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.answers[name])
}

// requireCodes waits for as many answers as are wanted, since a change shows in
// the cluster before its answer passes the tap.
func (t *tap) requireCodes(name string, want ...int) {
	t.c.Helper()
	t.c.await(name+" is answered", func() bool { return len(t.codes(name)) >= len(want) })
	require.Equal(t.c, want, t.codes(name), name)
}

// trap hands the next request of a name to the handler.
func (t *tap) trap(name string, handler http.HandlerFunc) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traps[name] = handler
}

// refuse answers the next request of a name with a status code.
func (t *tap) refuse(name string, code int) {
	t.trap(name, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
}

// loseAnswer lets the next request of a name take effect, and tells the program that it timed out.
func (t *tap) loseAnswer(name string) {
	t.trap(name, func(w http.ResponseWriter, r *http.Request) {
		t.proxy.ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusGatewayTimeout)
	})
}

// hold stops the next request of a name until release is called. It never
// reaches the server if the program dies first.
func (t *tap) hold(name string) (awaitArrival, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	t.trap(name, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // only then does the context notice a closed connection
		r.Body = io.NopCloser(bytes.NewReader(body))
		close(arrived)
		select {
		case <-released:
			t.proxy.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
	return func() { t.c.await(name+" is sent", func() bool { return closed(arrived) }) }, func() { close(released) }
}

// cutOff leaves all further requests of these names unanswered.
func (t *tap) cutOff(names ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unanswered = names
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func (t *tap) level(name string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.levels[name]
}
