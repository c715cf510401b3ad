package io.attacca;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;

/** The lines of a task's log that the server does not have yet. It is bounded, since a function may log faster than lines can be sent. */
final class TaskLog {
    private static final int MAX_LINES = 1000;
    private static final int MAX_LINE_CHARS = 16 << 10;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private final Deque<String> lines = new ArrayDeque<>();
    private int dropped;

    synchronized void add(String line) {
        if (lines.size() >= MAX_LINES) {
            dropped++;
        } else {
            lines.add(line.length() > MAX_LINE_CHARS ? line.substring(0, MAX_LINE_CHARS) + "..." : line);
        }
    }

    synchronized boolean isEmpty() {
        return lines.isEmpty() && dropped == 0;
    }

    private synchronized List<String> unsent() {
        if (dropped > 0 && lines.size() <= MAX_LINES) {
            lines.add(dropped + " lines were dropped, because they came too fast");
            dropped = 0;
        }
        return List.copyOf(lines);
    }

    /** Sends the lines that there are now, in order, and stops at the first failure. It is for one thread at a time. */
    void send(Api api, String taskId, BooleanSupplier hasTime) throws InterruptedException {
        String path = "/tasks/" + Api.segment(taskId) + "/log";
        for (String line : unsent()) {
            if (!hasTime.getAsBoolean()) {
                return;
            }
            try {
                api.postText(path, line, TIMEOUT);
            } catch (ApiException e) {
                if (!e.refused()) {
                    throw e;
                }
                api.postText(path, "a line was refused: " + e.getMessage(), TIMEOUT);
            }
            synchronized (this) {
                lines.remove();
            }
        }
    }
}
