package io.attacca;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Sends requests to one namespace of a server. Each method but the static ones makes a single try. */
final class Api {
    /** The trace headers of the task that a thread is doing, which make the runs that it starts the task's children. */
    static final ThreadLocal<Map<String, String>> TRACE = ThreadLocal.withInitial(Map::of);

    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Duration RETRY_FOR = Duration.ofSeconds(30);
    private static final int MAX_REQUEST_BYTES = 64 << 20;

    private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10)).build();
    private final String root;
    private final String key;

    /** A request, which may be made many times. */
    interface Call<T> {
        T make() throws InterruptedException;
    }

    Api(String server, String key, String namespace) {
        this.root = rootOf(server, namespace == null ? "" : namespace);
        this.key = key == null ? "" : key.strip();
        if (!this.key.matches("\\p{Graph}*")) {
            throw new IllegalArgumentException("the key has a character that no key has");
        }
    }

    /** Its errors do not repeat the address, which may hold a password. */
    private static String rootOf(String server, String namespace) {
        if (server == null || server.isBlank()) {
            throw new IllegalArgumentException("name the server, or set ATTACCA_SERVER");
        }
        String malformed = "the server's address must look like http://HOST:PORT or https://HOST/PATH";
        URI address;
        try {
            address = new URI(server.strip());
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(malformed);
        }
        boolean hasExtras = address.getRawUserInfo() != null || address.getRawQuery() != null || address.getRawFragment() != null;
        if (address.getHost() == null || !String.valueOf(address.getScheme()).matches("https?") || hasExtras) {
            throw new IllegalArgumentException(malformed);
        }
        String path = address.getRawPath().replaceFirst("/+$", "");
        if (!path.matches("(.*/)?ns/api")) { // a namespace may be named api
            path = path.replaceFirst("/api$", "");
        }
        if (!namespace.isEmpty()) {
            path = path.replaceFirst("/ns/[^/]+$", "") + "/ns/" + segment(namespace);
        }
        return address.getScheme() + "://" + address.getRawAuthority() + path + "/api";
    }

    /** Escapes a name or an id, with what servers give a meaning to: + for a space, and dots for a step up. */
    static String segment(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20").replace(".", "%2E");
    }

    /** Makes a call that cannot take effect twice, for up to 30 seconds while the server is unavailable. */
    static <T> T repeating(Call<T> call) throws InterruptedException {
        return forAWhile(call, ApiException::unavailable);
    }

    /** Does the same for as long as a call can be made again. */
    static <T> T repeatingIf(Call<T> call, BooleanSupplier possible) throws InterruptedException {
        return forAWhile(call, e -> e.unavailable() && possible.getAsBoolean());
    }

    /** Makes a call again only if the server has not acted on it. */
    static <T> T atMostOnce(Call<T> call) throws InterruptedException {
        return forAWhile(call, ApiException::hadNoEffect);
    }

    private static <T> T forAWhile(Call<T> call, Predicate<ApiException> again) throws InterruptedException {
        long began = System.nanoTime();
        return retrying(call, e -> again.test(e) && System.nanoTime() - began < RETRY_FOR.toNanos());
    }

    static <T> T retrying(Call<T> call, Predicate<ApiException> again) throws InterruptedException {
        for (long pause = 50; true; pause = Math.min(2 * pause, 1000)) {
            try {
                return call.make();
            } catch (ApiException e) {
                if (!again.test(e)) {
                    throw e;
                }
            }
            Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause));
        }
    }

    JsonNode get(String path) throws InterruptedException {
        return parse(path, send("GET", path, HttpRequest.newBuilder(), TIMEOUT));
    }

    JsonNode post(String path, JsonNode body) throws InterruptedException {
        return post(path, body, TIMEOUT);
    }

    JsonNode post(String path, JsonNode body, Duration timeout) throws InterruptedException {
        return parse(path, post(path, "application/json", Json.write(body, "a request"), timeout));
    }

    String postForText(String path, JsonNode body) throws InterruptedException {
        return new String(post(path, "application/json", Json.write(body, "a request"), TIMEOUT), StandardCharsets.UTF_8);
    }

    void postText(String path, String text, Duration timeout) throws InterruptedException {
        post(path, "text/plain; charset=utf-8", text.getBytes(StandardCharsets.UTF_8), timeout);
    }

    private byte[] post(String path, String type, byte[] body, Duration timeout) throws InterruptedException {
        if (body.length > MAX_REQUEST_BYTES) {
            String message = "the request holds " + body.length + " bytes, and no server takes more than 64 MB";
            throw new ApiException("POST " + path, 413, Json.object().put("message", message));
        }
        return send("POST", path, HttpRequest.newBuilder().header("Content-Type", type).POST(HttpRequest.BodyPublishers.ofByteArray(body)), timeout);
    }

    /** Makes a request with no time limit, and returns a successful reply unread. */
    HttpResponse<InputStream> stream(String method, String path, HttpRequest.Builder request) throws InterruptedException {
        try {
            HttpResponse<InputStream> response = http.send(addressed(request, path).build(), HttpResponse.BodyHandlers.ofInputStream());
            if (response.statusCode() / 100 == 2) {
                return response;
            }
            try (InputStream body = response.body()) {
                throw new ApiException(method + " " + path, response.statusCode(), treeOrMissing(body.readAllBytes()));
            }
        } catch (IOException e) {
            throw new ApiException(method + " " + path, e);
        }
    }

    private HttpRequest.Builder addressed(HttpRequest.Builder request, String path) {
        TRACE.get().forEach(request::header);
        if (!key.isEmpty()) {
            request.header("Authorization", "Bearer " + key);
        }
        return request.uri(URI.create(root + path));
    }

    private byte[] send(String method, String path, HttpRequest.Builder request, Duration timeout) throws InterruptedException {
        HttpResponse<byte[]> response;
        try {
            response = http.send(addressed(request, path).timeout(timeout).build(), headers -> {
                // The request's own timeout ends with the headers.
                var body = HttpResponse.BodySubscribers.ofByteArray();
                body.getBody().toCompletableFuture().orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
                return body;
            });
        } catch (IOException e) {
            throw new ApiException(method + " " + path, e);
        }
        if (response.statusCode() / 100 != 2) {
            throw new ApiException(method + " " + path, response.statusCode(), treeOrMissing(response.body()));
        }
        return response.body();
    }

    private static JsonNode parse(String path, byte[] reply) {
        JsonNode tree = treeOrMissing(reply);
        if (tree.isMissingNode() && reply.length > 0) {
            throw new ApiException(path, 200, Json.object().put("message", "the reply is not JSON, so this is not the server's address"));
        }
        return tree;
    }

    private static JsonNode treeOrMissing(byte[] reply) {
        try {
            return Json.MAPPER.readTree(reply);
        } catch (IOException e) { // such as a proxy's page
            return MissingNode.getInstance();
        }
    }
}
