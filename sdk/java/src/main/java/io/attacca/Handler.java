package io.attacca;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Does the tasks of one type. */
interface Handler {
    /** Returns the task's output. */
    Object handle(TaskContext task) throws Throwable;

    /** Lists the handlers of an object's {@link Task} methods, inherited ones included, with their task types. It adds a description of each. */
    static List<Map.Entry<String, Handler>> allOf(Object target, ArrayNode descriptions) {
        var handlers = new ArrayList<Map.Entry<String, Handler>>();
        var seen = new ArrayList<List<Object>>();
        for (Class<?> type = target.getClass(); type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                Task task = method.getAnnotation(Task.class);
                List<Object> signature = List.of(method.getName(), List.of(method.getParameterTypes()));
                if (task != null && !method.isBridge() && !seen.contains(signature)) {
                    seen.add(signature); // so that a method which it overrides is passed over
                    String taskType = task.value().isEmpty() ? method.getName() : task.value();
                    descriptions.addObject().put("name", taskType).put("attempts", task.attempts()).put("leaseSeconds", task.leaseSeconds());
                    handlers.add(Map.entry(taskType, of(target, method, taskType)));
                }
            }
        }
        return handlers;
    }

    private static Handler of(Object target, Method method, String taskType) {
        List<JavaType> types = Arrays.stream(method.getGenericParameterTypes()).map(Json::type).toList();
        if (types.stream().filter(type -> !type.hasRawClass(TaskContext.class)).count() > 1) {
            throw new IllegalArgumentException("the @Task method " + method.getName() + " may take one input and a TaskContext, and no more");
        }
        method.setAccessible(true);
        String what = "the input of " + taskType;
        return task -> {
            Object[] arguments = types.stream().map(type -> type.hasRawClass(TaskContext.class) ? task : Json.<Object>read(task.input(), type, what)).toArray();
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
    }
}
