// Package simulation holds a test that drives the whole provider through the plugin
// protocol, against the fake Ironic and on a virtual clock. It has no code but that test.
package simulation
