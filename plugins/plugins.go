// Package plugins is the default set of policies. Each policy is a package
// below this one, and package config chooses among them from a file.
package plugins

import (
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/plugins/fragmentation"
	"github.com/berth/berth/plugins/nominatednode"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/scheduler"
)

// Default returns new plugins for one scheduler: elastic quotas, nominated
// nodes, cooldown, expected runtime, bin packing over every requested resource,
// and fragmentation, which is idle unless a device is shared.
func Default() []scheduler.Plugin {
	return []scheduler.Plugin{
		elasticquota.New(),
		nominatednode.New(),
		cooldown.New(),
		expectedruntime.New(),
		resourcefit.Binpack(),
		fragmentation.New(),
	}
}
