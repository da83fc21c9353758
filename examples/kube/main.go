// Command kube is a Kubernetes scheduler built on Berth. README.md says how to
// deploy it, what it makes of a pod, and where in internal each part is.
package main

import "github.com/berth/berth/examples/kube/internal/command"

func main() { command.Main() }
