package database

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// postgresOptions gives libpq's name for each option of the JDBC driver.
var postgresOptions = map[string]string{
	"user": "user", "password": "password", "options": "options", "currentSchema": "search_path", "ApplicationName": "application_name",
	"ssl": "ssl", "sslmode": "sslmode", "sslrootcert": "sslrootcert", "sslcert": "sslcert", "sslkey": "sslkey", "sslpassword": "sslpassword",
	"connectTimeout": "connect_timeout", "targetServerType": "target_session_attrs",
	"binaryTransfer": "", "defaultRowFetchSize": "", "loginTimeout": "", "prepareThreshold": "", "reWriteBatchedInserts": "",
	"socketTimeout": "", "stringtype": "", "tcpKeepAlive": "",
}

var serverTypes = map[string]string{"master": "primary", "secondary": "standby", "preferSecondary": "prefer-standby"}

func (c *Connection) configurePostgres(a address) (err error) {
	if a.isJDBC {
		if a.options, err = libpqOptions(a); err != nil {
			return err
		}
	}
	// The driver would go to the host in the server's own PG variables.
	host := a.authority[strings.LastIndexByte(a.authority, '@')+1:]
	if (host == "" || host[0] == ':') && !slices.ContainsFunc(a.options, func(o option) bool { return o.key == "host" && o.value != "" }) {
		return errors.New("the URL names no host")
	}
	var query []string
	for _, o := range a.options {
		if o.key != "" {
			query = append(query, o.key+"="+o.value)
		}
	}
	config, err := pgxpool.ParseConfig("postgres://" + a.authority + "/" + a.path + "?" + strings.Join(query, "&"))
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return file
	} else if err != nil {
		return errors.New("a port or an option's value is not valid, or " + errUnreadable.Error())
	}
	conn := config.ConnConfig
	c.password, c.postgres = conn.Password, &postgresPool{config: config, prelude: postgresPrelude(c.limits.SQLTime, conn.RuntimeParams["search_path"])}
	delete(conn.RuntimeParams, "search_path") // PgBouncer refuses it at the start of a session
	conn.RuntimeParams["client_encoding"] = "UTF8"
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "attacca")
	conn.ConnectTimeout, conn.MaxProtocolMessageBodyLen = cmp.Or(conn.ConnectTimeout, connectTimeout), int(c.wireBytes())
	conn.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // no prepared statement outlives its transaction
	config.MaxConns, config.MaxConnIdleTime, config.AfterConnect = int32(cap(c.sessions)), time.Minute, refuseOwnDatabase
	return nil
}

func libpqOptions(a address) (options []option, _ error) {
	known, err := a.knownOptions(postgresOptions)
	if err != nil {
		return nil, err
	}
	if ssl, given := known["ssl"]; given && ssl != "false" {
		known["sslmode"] = cmp.Or(known["sslmode"], "verify-full")
	}
	delete(known, "ssl")
	for key, value := range known {
		if key == "target_session_attrs" {
			value = cmp.Or(serverTypes[value], value)
		}
		options = append(options, option{key, strings.ReplaceAll(url.QueryEscape(value), "+", "%20")})
	}
	return options, nil
}
