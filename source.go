// Package potts holds the part of this module's source that `potts plugin new`
// hands to a new plugin. To write a plugin, start at package sdk.
package potts

import "embed"

// SDK is package sdk, the packages below it, and all of this module that they import.
//
//go:embed go.mod go.sum LICENSE sdk
//go:embed core/conform core/feed core/host/remote
var SDK embed.FS

// Examples has a plugin of each kind.
//
//go:embed examples/potts-plugin-*/*.go examples/potts-plugin-*/pipeline.yaml
var Examples embed.FS
