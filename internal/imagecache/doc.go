// Package imagecache looks into, and waits for, the web server that hosts boot their images from.
package imagecache
