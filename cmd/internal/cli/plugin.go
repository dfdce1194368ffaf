package cli

import "github.com/spf13/cobra"

func pluginCommand(o *options) *cobra.Command {
	command := &cobra.Command{Use: "plugin", Short: "List, document, write and test plugins"}
	command.AddCommand(pluginListCommand(o), pluginDocCommand(o), pluginNewCommand(o), pluginTestCommand(o))
	return command
}
