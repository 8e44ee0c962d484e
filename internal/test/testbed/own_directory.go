package testbed

import "testing"

// NewRealIn is NewReal with its database in dir, as ironic.db.
func NewRealIn(t testing.TB, dir, extraConf string) *Ironic {
	t.Helper()
	return newRealIn(t, dir, extraConf)
}

// MoveTo stops an Ironic from NewRealIn, and puts one that runs on the database in dir behind the same URL.
func (i *Ironic) MoveTo(dir string) {
	i.t.Helper()
	i.own.Stop()
	i.switchTo(newRealIn(i.t, dir, ""))
}
