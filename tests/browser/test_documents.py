import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.any_model]

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_upload_open_the_source_and_delete(sign_in, ask, teammate):
    page = sign_in(teammate)
    page.get_by_role("link", name="Documents", exact=True).click()
    rules = "\n\n".join(
        ["Tools are kept in the shed."] * 30 + ["The greenhouse is watered every morning at 7."]
    )
    page.wait_for_load_state()
    page.evaluate(DROP, ["Garden rules.txt", rules])
    with page.expect_file_chooser() as choosing:
        page.get_by_label("Drop files here").press("Space")
    choosing.value.set_files([{"name": "Blank.txt", "mimeType": "text/plain", "buffer": b" "}])
    page.get_by_role("button", name="Upload").press("Enter")
    listed = page.locator(".entries > li")
    expect(listed.filter(has_text="Garden rules")).to_contain_text("Ready")
    expect(listed.filter(has_text="Blank")).to_contain_text("The file has no text.")

    page.goto("/")
    ask("When is the greenhouse watered?").get_by_role("link", name="Source 1").click()
    page.get_by_role("link", name="Garden rules", exact=True).click()
    expect(page.locator(".source mark").last).to_have_text("The greenhouse is watered every morning at 7.")
    expect(page.locator(".source mark").last).to_be_in_viewport()

    page.get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Delete").click()
    expect(listed).to_have_count(1)


def test_a_file_of_the_same_name_asks_before_it_replaces(sign_in, owner):
    page = sign_in(owner)
    page.goto("/documents")
    for text in ("It opens at 6.", "It opens at 7."):
        page.evaluate(DROP, ["Gate.txt", text])
        page.get_by_role("button", name="Upload").click()
        expect(page.locator(".entries > li")).to_contain_text("Ready")
    page.get_by_role("button", name="Replace").click()
    expect(page.locator("#chosen")).to_contain_text("Received")
    page.get_by_role("link", name="Gate", exact=True).click()
    expect(page.locator(".source")).to_contain_text("at 7")
    page.get_by_role("link", name="Readers and description").click()
    page.get_by_role("group", name="Who may read it", exact=True).get_by_label("board").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".closed")).to_have_text("Only board")
