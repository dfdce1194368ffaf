package main

import (
	"testing"

	"github.com/potts/potts/sdk/sdktest"
)

func TestConforms(t *testing.T) { sdktest.Check(t, stage, sdktest.Config{}) }
