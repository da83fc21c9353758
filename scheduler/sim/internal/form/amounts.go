package form

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

var (
	amounts = mapOf[berth.Resources](func(d Dialect, e yamldoc.Value) int64 { return readAmount(d, e, e.Key) }, writeAmount)
	// resources are amounts where a fraction of a device may have been meant as a share.
	resources = mapOf[berth.Resources](readResource, writeAmount)
	// shares are in thousandths, as CPU is.
	shares = mapOf[berth.Resources](
		func(d Dialect, e yamldoc.Value) int64 { return readAmount(d, e, berth.CPU) },
		func(_ Dialect, _ string, amount int64) *yaml.Node {
			return plain(strconv.FormatFloat(float64(amount)/berth.WholeDevice, 'f', -1, 64))
		})
	// deviceNumbers lists devices by resource.
	deviceNumbers = byName(listOf(Integer))
)

// readAmount reads an entry's quantity in the unit of a resource.
func readAmount(d Dialect, e yamldoc.Value, unitOf string) int64 {
	if d.Strict && len(e.Key) > input.MaxNameBytes {
		e.Check(input.CheckName(e.Key))
	}
	if !e.Given() {
		e.Faultf("an amount is missing")
	}
	return yamldoc.Scalar(e, 0, func(text string) (int64, error) { return berth.ParseQuantity(unitOf, text) })
}

func readResource(d Dialect, e yamldoc.Value) int64 {
	amount := readAmount(d, e, e.Key)
	if e.Key == berth.CPU || e.Key == berth.Memory || amount == 0 || amount > berth.MaxDevices || strings.Trim(e.Node().Value, "0123456789") == "" {
		return amount
	}
	if thousandths, _ := berth.ParseQuantity(berth.CPU, e.Node().Value); thousandths%berth.WholeDevice != 0 {
		e.Warnf(`a fraction of %s among "resources" is rounded up: for part of a device, give the job a "share" and the node "devices"`, yamldoc.Quote(e.Key))
	}
	return amount
}

func writeAmount(_ Dialect, resource string, amount int64) *yaml.Node {
	text := strconv.FormatInt(amount, 10)
	switch {
	case resource == berth.CPU && amount%1000 != 0:
		text += "m"
	case resource == berth.CPU:
		text = strconv.FormatInt(amount/1000, 10)
	case amount != 0 && amount%1e9 == 0:
		text = strconv.FormatInt(amount/1e9, 10) + "G"
	}
	return plain(text)
}
