package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Writes and reads the files of runs, and checks each against its SHA-256. */
final class FileStreams {
    private static final String HANDLE_PREFIX = "conductor://file/";

    private FileStreams() {
    }

    /** Returns the new file's handle. It tries again only while nothing has been read from the content. */
    static String write(Api api, String runId, String taskId, String name, String contentType, InputStream content) throws IOException, InterruptedException {
        String path = "/files/" + Api.segment(runId) + "?taskId=" + Api.segment(taskId) + "&fileName=" + Api.segment(name == null ? "" : name);
        var sent = new Hashing(content);
        JsonNode stored;
        try {
            HttpResponse<InputStream> reply = Api.repeatingIf(() -> api.stream("POST", path, HttpRequest.newBuilder().expectContinue(true)
                    .header("Content-Type", contentType == null ? "application/octet-stream" : contentType)
                    .POST(HttpRequest.BodyPublishers.ofInputStream(() -> sent))), () -> !sent.begun);
            try (InputStream body = reply.body()) {
                stored = Json.MAPPER.readTree(body);
            }
        } catch (ApiException e) {
            if (sent.failure != null) {
                throw sent.failure;
            }
            throw e;
        }
        sent.check(stored.path("contentHash").asText());
        return stored.path("fileHandleId").asText();
    }

    static InputStream open(Api api, String runId, String handle) throws InterruptedException {
        if (handle == null || !handle.startsWith(HANDLE_PREFIX)) {
            throw new IllegalArgumentException(String.format("%.100s is not a file's handle, which begins with %s", handle, HANDLE_PREFIX));
        }
        String path = "/files/" + Api.segment(runId) + "/" + Api.segment(handle.substring(HANDLE_PREFIX.length())) + "/content";
        HttpResponse<InputStream> reply = Api.repeating(() -> api.stream("GET", path, HttpRequest.newBuilder()));
        return new Hashing(reply.body()) {
            @Override
            void ended() throws IOException {
                check(reply.headers().firstValue("ETag").orElse("").replaceAll("^W/|\"", ""));
            }

            @Override
            public void close() throws IOException {
                reply.body().close();
            }
        };
    }

    /** Hashes what passes through it, and leaves its source open. */
    private static class Hashing extends InputStream {
        private final InputStream source;
        private final MessageDigest digest;
        private String sum;
        private volatile boolean begun;
        /** The source's own failure, which the HTTP client would report as an outage. */
        private volatile IOException failure;

        Hashing(InputStream source) {
            this.source = source;
            try {
                this.digest = MessageDigest.getInstance("SHA-256");
            } catch (NoSuchAlgorithmException e) {
                throw new IllegalStateException("every Java has SHA-256", e);
            }
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return readNBytes(one, 0, 1) == 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            begun = true;
            int count;
            try {
                count = source.read(buffer, offset, length);
            } catch (IOException e) {
                failure = e;
                throw e;
            }
            if (count < 0) {
                ended();
            } else {
                digest.update(buffer, offset, count);
            }
            return count;
        }

        void ended() throws IOException {
        }

        final void check(String expected) throws IOException {
            if (sum == null) {
                sum = HexFormat.of().formatHex(digest.digest());
            }
            if (!sum.equals(expected)) {
                throw new IOException("the file was damaged in transit: its SHA-256 is " + sum + " here, and " + expected + " on the server");
            }
        }
    }
}
