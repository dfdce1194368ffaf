// Command potts-temporal spreads predictions and experiments over many machines, with Temporal.
package main

import (
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/potts/potts/cmd/internal/cli"
	"github.com/potts/potts/core/cluster"
)

func main() {
	c := &cluster.Cluster{Log: os.Stderr}
	root := &cobra.Command{
		Use:   "potts-temporal",
		Short: "Spread a folder's prediction or an experiment's rows over workers",
		Long: "Start a worker on each machine, then use run and predict as you would with potts.\n" +
			"All must see the data and the results at the same paths, and have the same programs.\n\n" +
			"Connection flags override Temporal's own environment variables and configuration file.",
	}
	flags := root.PersistentFlags()
	flags.StringVar(&c.Address, "address", "", "the Temporal server (default TEMPORAL_ADDRESS, else localhost:7233)")
	flags.StringVarP(&c.Namespace, "namespace", "n", "", `its namespace (default TEMPORAL_NAMESPACE, else "default")`)
	flags.StringVar(&c.Profile, "profile", "", "a profile of Temporal's configuration file")
	flags.BoolFunc("tls", "connect with TLS; any other TLS flag, or an API key, implies it unless you give --tls=false", func(text string) error {
		on, err := strconv.ParseBool(text)
		c.TLS = &on
		return err
	})
	flags.StringVar(&c.Certificates.ClientCertPath, "tls-cert-path", "", "the client's certificate")
	flags.StringVar(&c.Certificates.ClientKeyPath, "tls-key-path", "", "its private key")
	flags.StringVar(&c.Certificates.ServerCACertPath, "tls-ca-path", "", "the certificate of the server's authority")
	flags.StringVar(&c.Certificates.ServerName, "tls-server-name", "", "the name to expect in the server's certificate")
	flags.StringVar(&c.TaskQueue, "task-queue", "potts", "the task queue that clients and workers share")
	flags.DurationVar(&c.Silence, "heartbeat-timeout", 20*time.Second, "how long a worker may be silent before its task goes to another")
	os.Exit(cli.ServeCluster(root, c))
}
