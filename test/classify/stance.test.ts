import { expect, test } from "vitest";
import { stanceOf } from "../../src/classify/stance.ts";

test.for([
  ["fail", "still broken"],
  ["fail", "no, that's wrong again"],
  ["fail", "TypeError: Cannot read properties of undefined (reading 'map')"],
  ["fail", "you removed my changes, the page is blank now"],
  ["fail", "还是不行，同样的报错"],
  ["fail", "sigue sin funcionar"],
  ["fail", "всё ещё не работает"],
  ["go", "yes, go ahead"],
  ["go", "option 2"],
  ["go", "continue"],
  ["go", "好的，继续"],
  ["go", "sim, pode fazer"],
  ["new", "fix the race condition"],
  ["new", "now add a CSV export to the reports page"],
  ["new", "rename foo to bar in utils.ts"],
  ["new", "show an error message when the upload fails"],
  ["new", "给用户列表加上分页"],
])("%s: %s", ([stance, prompt]) => {
  expect(stanceOf(prompt, "", false)).toBe(stance);
});

test("a harness's block does not hide a complaint", () => {
  expect(
    stanceOf(
      "still broken\n<system-reminder>\nAdd tests for all new features.\n</system-reminder>",
      "",
      false,
    ),
  ).toBe("fail");
});
