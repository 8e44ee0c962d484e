// Package imagecache fills, looks into and waits for the web root that hosts boot their images from.
package imagecache
