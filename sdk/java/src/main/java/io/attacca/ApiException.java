package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The server has refused a call, or has not answered it. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;
    private final boolean overloaded;
    /** The answer is not in the server's own form, and so is likely a proxy's. */
    private final boolean foreign;

    ApiException(String call, int status, JsonNode error) {
        super(call + ": " + describe(status, error));
        this.status = status;
        this.overloaded = status == 429 && error.path("retryable").asBoolean();
        this.foreign = !error.hasNonNull("message");
    }

    ApiException(String call, IOException cause) {
        super(call + ": no answer from the server: " + cause, cause);
        this.status = 0;
        this.overloaded = false;
        this.foreign = true;
    }

    private static String describe(int status, JsonNode error) {
        var violations = new StringJoiner("; ").setEmptyValue(error.path("message").asText("status " + status));
        for (JsonNode violation : error.path("validationErrors")) {
            violations.add(violation.path("path").asText() + ": " + violation.path("message").asText());
        }
        return violations.toString();
    }

    /** Returns the HTTP status, or 0 if no answer came. */
    public int status() {
        return status;
    }

    /** Reports whether the server did not answer, or said to try later. The call may still have taken effect. */
    public boolean unavailable() {
        if (status == 0) {
            return Stream.iterate(getCause(), Objects::nonNull, Throwable::getCause).noneMatch(CertificateException.class::isInstance);
        }
        return overloaded || status == 502 || status == 503 || status == 504;
    }

    boolean hadNoEffect() {
        return overloaded || getCause() instanceof ConnectException || getCause() instanceof HttpConnectTimeoutException;
    }

    /** Reports whether the other side has closed the connection in the middle of the call. */
    boolean cutOff() {
        return status == 0 && !hadNoEffect() && !(getCause() instanceof HttpTimeoutException);
    }

    /** Reports whether the server would refuse the same content again. */
    boolean refused() {
        return status == 400 || status == 403 || status == 413;
    }

    /** Reports whether the server itself knows no such thing. A proxy that has lost its route says 404 too. */
    boolean gone() {
        return status == 404 && !foreign;
    }
}
