// Package e2e has the tests that run the program against a real API server, as
// the shipped service account. They skip unless KUBEBUILDER_ASSETS names a folder
// with kube-apiserver, etcd and kube-scheduler.
package e2e
