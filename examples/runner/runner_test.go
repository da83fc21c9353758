package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/examples/runner/process"
)

// TestMain lets the test binary be the runner, for servers and supervisors.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_RUNNER") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// A site is a state folder, a folder for jobs, and a server that is a real process.
type site struct {
	t         *testing.T
	dir, work string
	server    *exec.Cmd
}

func newSite(t *testing.T) *site {
	t.Parallel()
	// The path of a socket must be short.
	dir, err := os.MkdirTemp("", "runner")
	require.NoError(t, err)
	s := &site{t: t, dir: dir, work: t.TempDir()}
	t.Cleanup(func() {
		s.kill()
		left, _ := filepath.Glob(filepath.Join(dir, "runs", "*"))
		for _, run := range left {
			assert.NoError(t, process.Run(run).Stop(0))
			ctx, cancel := context.WithTimeout(context.Background(), patience)
			_, err := process.Run(run).Wait(ctx)
			cancel()
			assert.NoError(t, err)
		}
		assert.NoError(t, os.RemoveAll(dir))
	})
	s.start()
	s.await("list", "JOB")
	return s
}

func (s *site) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(s.t, err)
	cmd := exec.Command(self, append([]string{"-dir", s.dir}, args...)...)
	cmd.Env = append(os.Environ(), "BE_THE_RUNNER=1", "CUDA_VISIBLE_DEVICES=4,5,6,7", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func (s *site) start() {
	s.server = s.command("serve")
	s.server.Stderr = s.t.Output()
	require.NoError(s.t, s.server.Start())
}

// kill is kill -9.
func (s *site) kill() {
	_ = s.server.Process.Kill()
	_ = s.server.Wait()
}

func (s *site) restart() {
	s.kill()
	s.start()
	s.await("list", "JOB")
}

func (s *site) try(line string) (string, error) {
	words := strings.Fields(line)
	req, err := parseRequest(words[0], words[1:])
	if err != nil {
		return "", err
	}
	return ask(s.dir, req)
}

func (s *site) do(line string) string {
	s.t.Helper()
	text, err := s.try(line)
	require.NoError(s.t, err)
	return text
}

func (s *site) file(name, text string) string {
	path := filepath.Join(s.work, name+".yaml")
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *site) submit(name, text string) { s.do("submit " + s.file(name, text)) }

func (s *site) eventually(pattern string, look func() string) {
	s.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		got := look()
		if wanted.MatchString(got) {
			return
		}
		require.True(s.t, time.Now().Before(deadline), "still no %q in:\n%s", pattern, got)
	}
}

// await repeats a command until its output matches.
func (s *site) await(line, pattern string) {
	s.t.Helper()
	s.eventually(pattern, func() string {
		text, err := s.try(line)
		return fmt.Sprint(text, err)
	})
}

func (s *site) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(s.work, name))
	return string(text)
}

// awaitFile waits until a file of the jobs' folder matches.
func (s *site) awaitFile(name, pattern string) {
	s.t.Helper()
	s.eventually(pattern, func() string { return s.read(name) })
}

func (s *site) touch(name string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.work, name), nil, 0o600))
}

// holder is a job that notes its starts and stops in the file of its name, and runs until the file "go" is there.
func holder(name, keys string) string {
	return fmt.Sprintf(`{command: 'trap "echo stop >> %[1]s; exit 0" TERM; echo start >> %[1]s; until [ -e go ]; do sleep 0.05; done', %[2]s}`, name, keys)
}

func TestTasksGetTheirRankPeersAndGPUs(t *testing.T) {
	s := newSite(t)
	s.submit("pair", `{tasks: 2, resources: {gpu: 2}, env: {WORD: "a b", RANK: 9},
		command: 'echo "$BERTH_JOB $RANK/$WORLD_SIZE $BERTH_PEERS $WORD $CUDA_VISIBLE_DEVICES" > $BERTH_TASK; echo said'}`)
	s.await("list", `pair.1 +done`)
	assert.Equal(t, "pair.1 0/2 pair.1-0,pair.1-1 a b 4,5\n", s.read("pair.1-0"))
	assert.Equal(t, "pair.1 1/2 pair.1-0,pair.1-1 a b 6,7\n", s.read("pair.1-1"))
	log, err := os.ReadFile(filepath.Join(s.dir, "logs", "pair.1-0.log"))
	require.NoError(t, err)
	assert.Equal(t, "said\n", string(log))

	s.submit("part", `{share: {gpu: 0.25}, command: [sh, -c, 'echo "$CUDA_VISIBLE_DEVICES $BERTH_GPU_SHARE" > part']}`)
	s.submit("none", `command: 'echo "[$CUDA_VISIBLE_DEVICES]" > none'`)
	s.awaitFile("part", `^4 0.25\n`)
	s.awaitFile("none", `^\[\]\n`)
}

func TestAnUrgentJobPreemptsAndTheVictimRunsAgain(t *testing.T) {
	s := newSite(t)
	s.submit("low", holder("low", "resources: {gpu: 4}"))
	s.awaitFile("low", "start")
	s.submit("high", "{command: [true], priority: 1, resources: {gpu: 1}}")
	s.await("list", `high.2 +done`)
	s.awaitFile("low", `^start\nstop\nstart\n$`)
}

func TestADryRunSaysWhatWouldHappenAndDoesNothing(t *testing.T) {
	s := newSite(t)
	s.submit("low", holder("low", "resources: {gpu: 3}"))
	s.awaitFile("low", "start")
	for keys, want := range map[string]string{
		"resources: {gpu: 1}":              "would start 1 of its 1 tasks now",
		"resources: {gpu: 2}":              "would wait: .*gpu",
		"resources: {gpu: 2}, priority: 1": `would evict low.1-0 \(preempt\)`,
	} {
		assert.Regexp(t, want, s.do("submit -dry-run "+s.file("new", holder("new", keys))))
	}
	assert.NotContains(t, s.do("list"), "new")
	assert.Equal(t, "start\n", s.read("low"))
}

func TestAWaitingJobHasAStartTimeIfRuntimesAreKnown(t *testing.T) {
	s, before := newSite(t), time.Now()
	s.submit("first", holder("first", "resources: {gpu: 4}, expectedRuntime: 2h"))
	s.awaitFile("first", "start")
	s.submit("second", holder("second", "resources: {gpu: 4}"))
	s.submit("third", holder("third", "resources: {gpu: 4}"))
	shown := regexp.MustCompile(`second.2 .* (\S+ \S+)\n`).FindStringSubmatch(s.do("list"))
	require.NotNil(t, shown)
	at, err := time.ParseInLocation(time.DateTime, shown[1], time.Local)
	require.NoError(t, err)
	assert.WithinRange(t, at, before.Add(2*time.Hour-time.Second), time.Now().Add(2*time.Hour))
	assert.Contains(t, s.do("explain second"), "expected to start at "+shown[1])
	assert.Contains(t, s.do("explain third"), "No start is known")
}

func TestATaskThatIgnoresItsStopIsKilledWithItsChildren(t *testing.T) {
	s := newSite(t)
	s.submit("deaf", `{grace: 100ms, resources: {gpu: 4}, command: 'trap "" TERM; (while :; do echo x >> deaf; sleep 0.02; done) & wait'}`)
	s.awaitFile("deaf", "x")
	s.submit("next", "{resources: {gpu: 4}, command: 'wc -l < deaf > before; sleep 0.2; wc -l < deaf > after'}")
	s.do("cancel deaf")
	s.await("list", `next.2 +done`)
	assert.Equal(t, s.read("before"), s.read("after"))
	assert.NotContains(t, s.do("list"), "deaf")
}

func TestSuspensionAndDrainsOutliveTheServer(t *testing.T) {
	s := newSite(t)
	s.submit("a", holder("a", ""))
	s.awaitFile("a", "start")
	s.do("suspend a.1")
	s.await("list", `a.1 .* 0/1 .*suspended`)
	s.restart()
	assert.Contains(t, s.do("explain a"), "suspended")
	s.do("resume a")
	s.awaitFile("a", `^start\nstop\nstart\n$`)

	s.submit("safe", holder("safe", "preemptible: false"))
	s.awaitFile("safe", "start")
	s.do("drain")
	s.await("list", `a.1 +waiting +0/1`)
	s.restart()
	assert.Regexp(t, `(?s)safe.2 +running.*draining:.*safe.2-0`, s.do("list"))
	s.do("drain -deadline 0")
	s.await("list", `safe.2 +waiting +0/1`)
	s.touch("go")
	s.do("undrain")
	s.await("list", `a.1 +done.*\nsafe.2 +done`)
}

func TestAJobThatKeepsFailingGivesUpAndSaysWhy(t *testing.T) {
	s := newSite(t)
	s.submit("bad", "{command: 'echo try >> bad; exit 7', maxRetries: 1}")
	s.submit("lost", "{command: [no-such-program], maxRetries: 0}")
	s.await("list", `bad.1 +failed.*\nlost.2 +failed`)
	s.restart()
	assert.Contains(t, s.do("explain bad"), "exit status 7")
	assert.Contains(t, s.do("explain lost"), "no-such-program")
	assert.Equal(t, "try\ntry\n", s.read("bad"))
}

func TestANewServerAdoptsWhatRunsAndLearnsWhatEnded(t *testing.T) {
	s := newSite(t)
	s.submit("long", holder("long", "resources: {gpu: 3}"))
	s.submit("short", "{resources: {gpu: 1}, command: 'echo start >> short; until [ -e end ]; do sleep 0.05; done; echo end >> short'}")
	s.submit("queued", holder("queued", "resources: {gpu: 2}"))
	s.awaitFile("long", "start")
	s.awaitFile("short", "start")
	s.kill()
	s.touch("end")
	s.awaitFile("short", "end")
	s.start()
	s.await("list", `long.1 +running.*\nshort.2 +done.*\nqueued.3 +waiting`)
	s.touch("go")
	s.await("list", `long.1 +done.*\nshort.2 +done.*\nqueued.3 +done`)
	assert.Equal(t, "start\nstart\nend\nstart\n", s.read("long")+s.read("short")+s.read("queued"))
}

func TestATaskWhoseSupervisorIsKilledIsNotStartedBesideItself(t *testing.T) {
	s := newSite(t)
	s.submit("orphan", "{resources: {gpu: 1}, command: 'echo $PPID > parent; echo start >> orphan; until [ -e go ]; do sleep 0.05; done'}")
	s.awaitFile("orphan", "start")
	supervisor, err := strconv.Atoi(strings.TrimSpace(s.read("parent")))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(supervisor, syscall.SIGKILL))
	s.restart()
	s.submit("later", "command: sleep 0.3")
	s.await("list", `orphan.1 +running.*\nlater.2 +done`)
	assert.Equal(t, "start\n", s.read("orphan"))
}

// TestKillsAtRandomMomentsLoseNoJobAndStartNoneTwice kills the server while it starts up, takes
// jobs, stores plans, starts tasks and reaps them. Each task also holds a folder named for its GPU.
func TestKillsAtRandomMomentsLoseNoJobAndStartNoneTwice(t *testing.T) {
	s := newSite(t)
	random := rand.New(rand.NewPCG(1, 2))
	file := s.file("j", `{tasks: 2, resources: {gpu: 1}, maxRetries: 0,
		command: 'echo $BERTH_TASK >> starts; mkdir gpu$CUDA_VISIBLE_DEVICES && sleep 0.03 && rmdir gpu$CUDA_VISIBLE_DEVICES'}`)
	var accepted []string
	for round := range 60 {
		if round%4 != 0 {
			s.await("explain none", "there is no job")
		}
		reply := make(chan string)
		go func() {
			id, _ := s.try("submit " + file)
			reply <- id
		}()
		time.Sleep(time.Duration(random.Int64N(int64(time.Millisecond) << random.IntN(8))))
		s.kill()
		accepted = append(accepted, strings.Fields(<-reply)...)
		s.start()
	}
	require.NotEmpty(t, accepted)
	s.await("list", `^JOB.*\n(\S+ +(done|failed) .*\n)+<nil>$`)
	list := s.do("list")
	assert.NotContains(t, list, "failed")
	var tasks []string
	for _, id := range regexp.MustCompile(`j\.\d+`).FindAllString(list, -1) {
		tasks = append(tasks, id+"-0", id+"-1")
	}
	assert.ElementsMatch(t, tasks, strings.Fields(s.read("starts")))
	for _, id := range accepted {
		assert.Contains(t, tasks, id+"-0")
	}
}

func TestOnlyItsUserReachesTheOneServer(t *testing.T) {
	s := newSite(t)
	info, err := os.Stat(socketPath(s.dir))
	require.NoError(t, err)
	assert.Equal(t, os.ModeSocket|0o600, info.Mode())

	out, err := s.command("serve").CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(out), "another runner")
	s.do("list")

	require.NoError(t, os.Chmod(s.dir, 0o755))
	for _, command := range []string{"serve", "list"} {
		out, err = s.command(command).CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(out), "closed to others")
	}
}

func TestANameMustSayWhichJob(t *testing.T) {
	s := newSite(t)
	s.submit("twin", "command: [true]")
	s.submit("twin", "command: [true]")
	_, err := s.try("cancel twin")
	require.ErrorContains(t, err, "twin.1, twin.2")
	s.do("cancel twin.1")
	assert.Contains(t, s.do("explain twin"), "twin.2")
}

func TestBadJobFiles(t *testing.T) {
	for text, want := range map[string]string{
		"":                                         "command: it is missing",
		"command: ' '":                             "command: it is missing",
		"command: ['']":                            "command: it is missing",
		"{command: x, resources: {gpus: 1}}":       `"gpus" is not cpu, memory or gpu`,
		"{command: x, task: 2}":                    "line 1: field task not found",
		"{command: x, name: ../x}":                 "name: ",
		"{command: x, tasks: 0}":                   "tasks: 0 is not between",
		"{command: x, tasks: 1.5}":                 "1.5",
		"{command: x, minAvailable: 2}":            "more than the 1 tasks",
		"{command: x, resources: {cpu: lots}}":     "resources.cpu: ",
		"{command: x, resources: {gpu: 0.5}}":      "share",
		"{command: x, share: {gpu: 2}}":            "more than one device",
		"{command: x, grace: soon}":                "grace: ",
		"{command: x, expectedRuntime: long}":      "expectedRuntime: ",
		"command: x\n---\ncommand: y":              "a second document",
		"command: " + strings.Repeat("x", 100_000): "64 KiB",
	} {
		_, err := readJobFile("job.yaml", strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}
