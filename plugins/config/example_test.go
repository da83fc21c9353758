package config_test

import (
	"fmt"
	"log"
	"time"

	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/scheduler"
)

func Example() {
	data := []byte(`actions: enqueue, allocate, preempt
tiers:
- plugins:
  - name: cdp
    arguments: {default: 5m}
  - name: overcommit
`)
	cfg, err := config.Load(data)
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range cfg.Warnings {
		fmt.Println(warning)
	}
	s, err := scheduler.New(cfg.Options()...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Schedule(time.Now()).Empty())
	// Output:
	// line 6: Berth lacks the plugin "overcommit", and ignores it
	// true
}

func ExampleRegister() {
	type arguments struct {
		AtLeast time.Duration `yaml:"atLeast"`
	}
	var registry config.Registry
	config.Register(&registry, "minruntime", func(a arguments) (scheduler.Plugin, error) {
		return cooldown.New(cooldown.WithDefault(a.AtLeast)), nil
	})
	data := []byte(`tiers: [{plugins: [{name: minruntime, arguments: {atleast: 1d}}]}]`)
	_, err := config.Load(data, config.WithRegistry(&registry))
	fmt.Println(err)
	// Output:
	// configuration line 1: minruntime: unknown key "atleast"; the nearest valid one is "atLeast"
}
