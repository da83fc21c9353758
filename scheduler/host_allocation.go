package scheduler

import (
	"encoding/json"
	"fmt"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// An Allocation is what a bind gives its task. It is a plain value, so a [Bind]
// can be compared, used as a key and sent as JSON. Each method returns a new map, or nil.
type Allocation struct{ packed store.Packed }

// Request returns the amounts that the task takes whole.
func (a Allocation) Request() berth.Resources { return a.packed.Request() }

// Share returns the parts of devices that it takes, in thousandths.
func (a Allocation) Share() berth.Resources { return a.packed.Share() }

// Devices returns the devices that it is to use, for each resource that its node has as devices.
func (a Allocation) Devices() map[string][]int { return a.packed.Devices() }

type allocationFields struct {
	Request berth.Resources  `json:"request,omitempty"`
	Share   berth.Resources  `json:"share,omitempty"`
	Devices map[string][]int `json:"devices,omitempty"`
}

func (a Allocation) fields() allocationFields {
	return allocationFields{a.Request(), a.Share(), a.Devices()}
}

// String returns the request, the share and the devices.
func (a Allocation) String() string { return fmt.Sprintf("%+v", a.fields()) }

// MarshalJSON writes an object with the keys request, share and devices.
func (a Allocation) MarshalJSON() ([]byte, error) { return json.Marshal(a.fields()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (a *Allocation) UnmarshalJSON(data []byte) error {
	var f allocationFields
	if err := json.Unmarshal(data, &f); err != nil {
		return err
	}
	a.packed = store.Pack(f.Request, f.Share, f.Devices)
	return nil
}
