// Package bootimage derives the names and URLs of boot images from the address
// of the host that caches them and from where they come from. It does no I/O.
package bootimage
