package recipe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
@RestController
public class Support {
  record Said(String role, String content) {}

  record Request(String input, List<Said> messages) {}

  private final ChatClient chat;

  Support(ChatClient.Builder builder) {
    chat = builder.defaultSystem("Help with orders.").build();
  }

  @Tool(name = "lookup_order", description = "Find an order's status.")
  String lookupOrder(String order_id) {
    return "Order " + order_id + " has shipped.";
  }

  @PostMapping("/answer")
  Map<String, Object> answer(@RequestBody Request request) {
    List<Message> messages = new ArrayList<>();
    for (Said said : request.messages() == null ? List.<Said>of() : request.messages()) {
      messages.add(said.role().equals("user") ? new UserMessage(said.content()) : new AssistantMessage(said.content()));
    }
    messages.add(new UserMessage(request.input()));
    return Map.of("output", chat.prompt().messages(messages).tools(this).call().content());
  }

  public static void main(String[] args) {
    SpringApplication.run(Support.class, args);
  }
}
