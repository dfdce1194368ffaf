// Package protocol is the wire protocol between the host and its plugins,
// generated from potts.proto. Plugins in Go use package sdk instead.
package protocol

import "strings"

//go:generate protoc --python_out=../../python/potts_plugin --pyi_out=../../python/potts_plugin potts.proto
//go:generate protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative --go-vtproto_out=. --go-vtproto_opt=paths=source_relative,features=marshal+unmarshal_unsafe+size potts.proto

// Version is the protocol's major version, which host and plugin must share.
const Version = 2

// Word is the kind as users write it: "features", "classifier" and so on.
func (k Kind) Word() string { return strings.ToLower(strings.TrimPrefix(k.String(), "KIND_")) }
