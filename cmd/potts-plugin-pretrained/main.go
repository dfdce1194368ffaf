// Command potts-plugin-pretrained serves the features of pretrained networks. The host starts it.
package main

import (
	"github.com/potts/potts/plugins/features/dinov2"
	"github.com/potts/potts/sdk"
)

func main() { sdk.Serve(dinov2.Stage) }
