// Package static embeds the style sheet, the scripts and the vendored browser libraries.
package static

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"sync"
)

// Files holds every asset, with the licences of the vendored ones.
//
//go:embed *.css *.js *.svg lib
var Files embed.FS

var paths sync.Map

// Path is an asset's address. It changes with the content, so browsers may keep the asset for good.
func Path(name string) string {
	if path, ok := paths.Load(name); ok {
		return path.(string)
	}
	content, err := Files.ReadFile(name)
	if err != nil {
		panic(err) // the names are constants in the views
	}
	sum := sha256.Sum256(content)
	path := "/static/" + name + "?v=" + hex.EncodeToString(sum[:6])
	paths.Store(name, path)
	return path
}
