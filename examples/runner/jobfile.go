package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
)

const (
	maxJobFileBytes = 64 << 10
	// maxTasks bounds the processes of one job.
	maxTasks = 1024
	// gpu is the resource that comes as devices.
	gpu = "gpu"
)

// A jobFile is a job as its user wrote it.
type jobFile struct {
	Name            string            `yaml:"name"`
	Command         command           `yaml:"command"`
	Dir             string            `yaml:"dir"`
	Env             map[string]string `yaml:"env"`
	Tasks           whole             `yaml:"tasks"`
	MinAvailable    whole             `yaml:"minAvailable"`
	Resources       map[string]string `yaml:"resources"`
	Share           map[string]string `yaml:"share"`
	Priority        whole             `yaml:"priority"`
	Preemptible     bool              `yaml:"preemptible"`
	Grace           string            `yaml:"grace"`
	MaxRetries      whole             `yaml:"maxRetries"`
	RestartTogether bool              `yaml:"restartTogether"`
	ExpectedRuntime string            `yaml:"expectedRuntime"`
	Annotations     map[string]string `yaml:"annotations"`
}

// A command is a program and its arguments. In a file it may also be one text, for the shell.
type command []string

func (c *command) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		if strings.TrimSpace(n.Value) == "" {
			return nil
		}
		*c = command{"/bin/sh", "-c", n.Value}
		return nil
	}
	return n.Decode((*[]string)(c))
}

// A whole is a whole number. Into a plain int, the decoder would drop a fraction in silence.
type whole int

func (w *whole) UnmarshalYAML(n *yaml.Node) error {
	number, err := strconv.Atoi(n.Value)
	if err != nil {
		return fmt.Errorf("line %d: want a whole number, not %.80q", n.Line, n.Value)
	}
	*w = whole(number)
	return nil
}

var jobName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,62}$`)

// readJobFile reads the file at path, whose folder is where its command runs by default.
func readJobFile(path string, r io.Reader) (*jobFile, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxJobFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxJobFileBytes {
		return nil, fmt.Errorf("the file is larger than the limit of %d KiB", maxJobFileBytes>>10)
	}
	f := &jobFile{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Tasks: 1, Preemptible: true, Grace: "30s", MaxRetries: 3}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(f); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	var more *jobFile
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.New("the file has a second document, and holds one job")
	}
	if !filepath.IsAbs(f.Dir) {
		if f.Dir, err = filepath.Abs(filepath.Join(filepath.Dir(path), f.Dir)); err != nil {
			return nil, err
		}
	}
	_, err = f.job(f.Name)
	return f, err
}

// job returns what the scheduler needs to know, or every fault of the file.
func (f *jobFile) job(id string) (berth.Job, error) {
	var faults []error
	check := func(key string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", key, err))
		}
	}
	if !jobName.MatchString(f.Name) {
		check("name", fmt.Errorf("%.80q is not 1 to 63 letters, digits, - and _", f.Name))
	}
	if len(f.Command) == 0 || f.Command[0] == "" {
		check("command", errors.New("it is missing"))
	}
	if f.Tasks < 1 || f.Tasks > maxTasks {
		check("tasks", fmt.Errorf("%d is not between 1 and %d", f.Tasks, maxTasks))
	} else if f.MinAvailable > f.Tasks {
		check("minAvailable", fmt.Errorf("%d is more than the %d tasks", f.MinAvailable, f.Tasks))
	}
	amounts := func(key string, texts map[string]string, unitOf string) berth.Resources {
		all := berth.Resources{}
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			if name != berth.CPU && name != berth.Memory && name != gpu {
				check(key, fmt.Errorf("%.80q is not cpu, memory or gpu", name))
				continue
			}
			amount, err := berth.ParseQuantity(cmp.Or(unitOf, name), texts[name])
			check(key+"."+name, err)
			all[name] = amount
		}
		return all
	}
	// A share is in thousandths, as CPU is.
	group := berth.Group{Count: int(f.Tasks), Request: amounts("resources", f.Resources, ""), Share: amounts("share", f.Share, berth.CPU)}
	if thousandths, _ := berth.ParseQuantity(berth.CPU, f.Resources[gpu]); thousandths%berth.WholeDevice != 0 {
		check("resources.gpu", errors.New(`for part of a GPU, write "share: {gpu: 0.5}"`))
	}
	grace, err := berth.ParseDuration(f.Grace)
	check("grace", err)
	job := berth.Job{
		Name: id, Priority: int(f.Priority), NonPreemptible: !f.Preemptible, MinAvailable: int(f.MinAvailable), Groups: []berth.Group{group},
		Grace: grace, MaxRetries: new(int(f.MaxRetries)), RestartTogether: f.RestartTogether, Annotations: map[string]string{},
	}
	maps.Copy(job.Annotations, f.Annotations)
	if f.ExpectedRuntime != "" {
		_, err := berth.ParseDuration(f.ExpectedRuntime)
		check("expectedRuntime", err)
		job.Annotations["kai.scheduler/expected-runtime"] = f.ExpectedRuntime
	}
	if len(faults) > 0 {
		return job, errors.Join(faults...)
	}
	return job, job.Validate()
}
