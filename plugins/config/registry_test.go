package config_test

import (
	"errors"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
)

type idle struct{}

func (idle) Name() string                       { return "mine" }
func (idle) Register(*scheduler.Registry) error { return nil }

type window struct {
	Length time.Duration `yaml:"length"`
}

type arguments struct {
	Seats   int
	Server  netip.Addr         `yaml:"server"`
	Windows map[string]*window `yaml:"windows"`
	Shared  struct {
		Tags []string `yaml:"tags"`
	} `yaml:",inline"`
}

func registry(build func(arguments) error) config.Option {
	var r config.Registry
	config.Register(&r, "mine", func(a arguments) (scheduler.Plugin, error) { return idle{}, build(a) })
	return config.WithRegistry(&r)
}

func mine(args string) string { return withPlugins("{name: mine, arguments: {" + args + "}}") }

func TestEachPluginGetsArgumentsOfItsOwn(t *testing.T) {
	var got []arguments
	cfg, err := config.Load([]byte(mine("seats: '3', server: 192.0.2.1, tags: [a], windows: {day: {length: 1d}, brief: {length: 90}}")),
		registry(func(a arguments) error { got = append(got, a); return nil }))
	require.NoError(t, err)
	got[0].Windows["day"].Length = 0
	cfg.Options()
	want := arguments{Seats: 3, Server: netip.MustParseAddr("192.0.2.1"), Windows: map[string]*window{"day": {24 * time.Hour}, "brief": {90 * time.Second}}}
	want.Shared.Tags = []string{"a"}
	require.Len(t, got, 2)
	assert.Equal(t, want, got[1])
}

func TestFaultsInAUsersArguments(t *testing.T) {
	accept := registry(func(arguments) error { return nil })
	assertEachContains(t, faults(t, mine("seats: 1.5,\nserver: x,\nwindows: {day: {len: 1}},\ntags: a,\nseat: 1"), accept),
		[]string{"line 1: mine.seats: want a value of type int", "line 2: mine.server", `"length"`, "line 4: mine.tags", `"seats"`})
	assertEachContains(t, faults(t, withPlugins("{name: mien}"), accept), []string{`nearest valid one is "mine"`})
	assertEachContains(t, faults(t, mine(""), registry(func(arguments) error { return errors.New("no seats") })), []string{"line 1: mine: no seats"})
}

func TestAPluginThatFailsLaterFailsTheScheduler(t *testing.T) {
	var failure error
	cfg, err := config.Load([]byte(mine("")), registry(func(arguments) error { return failure }))
	require.NoError(t, err)
	failure = errors.New("no seats")
	_, err = scheduler.New(cfg.Options()...)
	require.ErrorIs(t, err, failure)
}

func TestAUsersVictimFilterCannotBeSwitchedOff(t *testing.T) {
	got := warnings(t, withPlugins("{name: mine, enablePreemptable: false}"), registry(func(arguments) error { return nil }))
	assertEachContains(t, got, []string{"every eviction must pass it"})
}
