package potts

import "embed"

// What follows is the source that `potts plugin new` hands to a new plugin. Only a file at
// the module's root can embed it. It is not linked into programs that do not use it.

// PluginSDK is package sdk, the packages below it, and all of this module that they import.
//
//go:embed go.mod go.sum LICENSE sdk
//go:embed core/conform core/feed core/host/remote
var PluginSDK embed.FS

// PluginExamples has a plugin of each kind.
//
//go:embed examples/potts-plugin-*/*.go examples/potts-plugin-*/*.py examples/potts-plugin-*/pipeline.yaml
var PluginExamples embed.FS

// PythonSDK is the package potts_plugin.
//
//go:embed python/potts_plugin/*.py python/potts_plugin/*.pyi python/potts_plugin/py.typed
var PythonSDK embed.FS
