package database

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/attacca-engine/attacca/internal/base/certs"
)

// mysqlOptions are those of the JDBC drivers.
var mysqlOptions = map[string]string{
	"user": "user", "password": "password", "connectTimeout": "connectTimeout",
	"sslMode": "sslMode", "ssl-mode": "sslMode", "serverSslCert": "serverSslCert",
	"useSSL": "useSSL", "requireSSL": "requireSSL", "verifyServerCertificate": "verifyServerCertificate",
	"allowPublicKeyRetrieval": "", "autoReconnect": "", "cachePrepStmts": "", "characterEncoding": "", "connectionTimeZone": "",
	"rewriteBatchedStatements": "", "serverTimezone": "", "socketTimeout": "", "useLegacyDatetimeCode": "", "useServerPrepStmts": "",
	"useUnicode": "", "zeroDateTimeBehavior": "",
}

func (c *Connection) configureMySQL(a address) error {
	options, err := a.knownOptions(mysqlOptions)
	if err != nil {
		return err
	}
	u, err := url.Parse("mysql://" + a.authority + "/" + a.path)
	switch {
	case err != nil:
		return errUnreadable
	case u.Hostname() == "" || strings.Contains(u.Host, ","):
		return errors.New("the URL must name one host")
	}
	password, _ := u.User.Password()
	config := mysql.NewConfig()
	config.User, config.Passwd = cmp.Or(options["user"], u.User.Username()), cmp.Or(options["password"], password)
	config.Net, config.Addr, config.DBName = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306")), u.Path[1:]
	config.ClientFoundRows = true // a row that already had the new values counts, as in JDBC and PostgreSQL
	config.Logger, config.Timeout = &mysql.NopLogger{}, connectTimeout
	if text, given := options["connectTimeout"]; given {
		millis, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return errors.New("connectTimeout must be a number of milliseconds")
		}
		config.Timeout = cmp.Or(time.Duration(millis)*time.Millisecond, connectTimeout)
	}
	c.password, c.mysql = config.Passwd, &mysqlServer{config}
	return configureTLS(config, u.Hostname(), options)
}

func configureTLS(config *mysql.Config, host string, options map[string]string) error {
	roots, err := certs.SystemAnd(options["serverSslCert"])
	if err != nil {
		return err
	}
	// Each task has a new session, and a full handshake would be most of its cost.
	config.TLS = &tls.Config{ServerName: host, RootCAs: roots, InsecureSkipVerify: true, ClientSessionCache: tls.NewLRUClientSessionCache(1)}
	switch strings.ReplaceAll(strings.ToUpper(sslMode(options)), "-", "_") {
	case "DISABLED", "DISABLE":
		config.TLS = nil
	case "PREFERRED":
		config.AllowFallbackToPlaintext = true
	case "REQUIRED", "TRUST":
	case "VERIFY_CA":
		config.TLS.VerifyConnection = func(state tls.ConnectionState) error {
			chain := x509.NewCertPool()
			for _, certificate := range state.PeerCertificates[1:] {
				chain.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: roots, Intermediates: chain})
			return err
		}
	case "VERIFY_IDENTITY", "VERIFY_FULL":
		config.TLS.InsecureSkipVerify = false
	default:
		return errors.New("sslMode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	}
	return nil
}

// sslMode also reads the options that it has replaced.
func sslMode(options map[string]string) string {
	is := func(name, value string) bool { return strings.EqualFold(options[name], value) }
	switch {
	case options["sslMode"] != "":
		return options["sslMode"]
	case is("useSSL", "false"):
		return "DISABLED"
	case is("verifyServerCertificate", "true"), options["serverSslCert"] != "":
		return "VERIFY_CA"
	case is("requireSSL", "true"), is("useSSL", "true"):
		return "REQUIRED"
	}
	return "PREFERRED"
}
