package main

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/berth/berth"
)

// maxAmount is where an amount is cut off: 1 PiB, in bytes. Kubernetes accepts
// quantities that overflow an int64, and one such pod must not use up Berth's
// limit on sums.
const maxAmount = 1 << 50

// toResources converts to Berth's units, rounding up as Kubernetes does.
func toResources(list corev1.ResourceList) berth.Resources {
	amounts := berth.Resources{}
	for name, quantity := range list {
		scale := resource.Scale(0)
		if name == corev1.ResourceCPU {
			scale = resource.Milli
		}
		switch {
		case quantity.Sign() <= 0:
		case quantity.AsApproximateFloat64() >= resource.NewScaledQuantity(maxAmount, scale).AsApproximateFloat64():
			amounts[string(name)] = maxAmount
		default:
			amounts[string(name)] = quantity.ScaledValue(scale)
		}
	}
	return amounts
}
