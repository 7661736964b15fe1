/**
 * A request, a close paraphrase of it, and a different request that shares its subject or its wording.
 * All are model-written. The even rows are for tuning, and the odd rows only for measuring.
 */
export const PAIRS = `
fix the typo in the README | Please fix the typo in README. | rewrite the README
add retries to the upload handler | could you add retries to our upload handler? | remove retries from the upload handler
explain how the session cache works | describe how the session cache works, please | redesign how the session cache works
write unit tests for the date parser | add unit tests for the date parser | write documentation for the date parser
rename getUser to fetchUser everywhere | everywhere, rename getUser to fetchUser | delete getUser and fetchUser everywhere
why does the build hang on CI? | why is the build hanging on CI | why does the build fail on Windows?
fix the login bug | fix the bug in login | fix the logout bug
migrate the orders table to Postgres | I need you to migrate the orders table to Postgres | migrate the billing service to Kubernetes
update the lodash dependency | bump the lodash dependency | audit the lodash dependency
refactor the payment module into smaller files | refactor the paymnet module into smaller files | review the payment module for security holes
find the memory leak in the worker pool | track down the memory leak in the worker pool | find the race condition in the worker pool
make the sidebar collapsible on mobile | on mobile, make the sidebar collapsible | make the sidebar blue on mobile
commit these changes and push them | commit and push these changes | commit these changes but don't push them
convert the config from JSON to YAML | convert our configuration from JSON to YAML | convert the config from YAML to JSON
speed up the search query on the products page | speed up the products page search query | log the search query on the products page
summarise this log file | summarize this log file for me | delete this log file
add a dark mode toggle to the settings page | add a toggle for dark mode on the settings page | add two-factor authentication to the settings page
remove unused imports from the api folder | delete the unused imports in the api directory | remove unused endpoints from the api folder
run the tests and fix what fails | run the tests, then fix whatever fails | run the tests
set up a GitHub Actions workflow that runs the linter | set up a GitHub Actions workflow to run the linter | set up a GitHub Actions workflow that deploys to production
what does this regex do? | what is this regex doing | what does this migration do?
optimise the image loading in the gallery | make image loading in the gallery faster | test the image loading in the gallery
add pagination to the users endpoint | the users endpoint needs pagination, add it | add pagination to the users endpoint and redesign the permission model around tenants
review my pull request for concurrency bugs | please review this pull request for concurrency bugs, thanks | review my pull request for spelling mistakes
document the public functions in utils.py | document all public functions in utils.py | deprecate the public functions in utils.py
upgrade React from 17 to 18 | update React from 17 to 18 | upgrade Angular from 11 to 18
handle the null case in parseHeader | handle null cases in parseHeader | handle the streaming case in parseHeader
write a commit message for the staged changes | write me a commit message for these staged changes | write a security review for the staged changes
corrige el error en el formulario de registro | por favor corrige el error del formulario de registro | traduce el formulario de registro
añade pruebas para el módulo de pagos | ¿puedes añadir pruebas para el módulo de pagos? | elimina las pruebas del módulo de pagos
explique le fonctionnement du cache | peux-tu expliquer le fonctionnement du cache ? | corrige le fonctionnement du cache
ajoute une validation au formulaire de contact | ajoute la validation au formulaire de contact, merci | supprime le formulaire de contact
behebe den Fehler in der Anmeldung | bitte behebe den Fehler in der Anmeldung | dokumentiere den Fehler in der Anmeldung
schreibe Tests für den Datumsparser | kannst du Tests für den Datumsparser schreiben? | schreibe den Datumsparser komplett neu
исправь ошибку в форме входа | пожалуйста, исправьте ошибку в форме входа | добавь капчу в форму входа
напиши тесты для модуля оплаты | можешь написать тесты для модуля оплаты? | напиши документацию для модуля оплаты
объясни, как работает кэш сессий | объясни мне как работает кэш сессий | перепиши кэш сессий
удали неиспользуемые импорты из проекта | удалите из проекта неиспользуемые импорты | удали устаревшие таблицы из проекта
修复登录页面的错误 | 请帮我修复一下登录页面的错误 | 重新设计登录页面
给支付模块添加单元测试 | 请为支付模块添加单元测试 | 删除支付模块的单元测试
解释这个函数的作用 | 解释一下这个函数的作用吧 | 优化这个函数的性能
把配置文件改成 YAML 格式 | 请将配置文件改为 YAML 格式 | 检查配置文件的 YAML 语法
ログイン画面のバグを修正して | ログイン画面のバグを修正してください | ログイン画面のテストを書いて
決済モジュールのテストを追加して | 決済モジュールにテストを追加してもらえますか | 決済モジュールのテストを削除して
この関数の動作を説明して | この関数の動作について説明してください | この関数を高速化して
データベースの接続エラーを調査して | データベース接続のエラーを調査してほしい | データベースの設計を見直して
로그인 페이지의 버그를 수정해줘 | 로그인 페이지 버그 좀 수정해 주세요 | 로그인 페이지를 새로 디자인해줘
결제 모듈에 테스트를 추가해줘 | 결제 모듈에 테스트 추가해 주세요 | 결제 모듈의 테스트를 삭제해줘
أصلح الخطأ في صفحة تسجيل الدخول | من فضلك أصلح الخطأ في صفحة تسجيل الدخول | أعد تصميم صفحة تسجيل الدخول
اكتب اختبارات لوحدة الدفع | هل يمكنك كتابة اختبارات لوحدة الدفع؟ | اكتب توثيقا لوحدة الدفع
लॉगिन पेज की गड़बड़ी ठीक करो | कृपया लॉगिन पेज की गड़बड़ी ठीक करें | लॉगिन पेज का अनुवाद करो
भुगतान मॉड्यूल के लिए टेस्ट लिखो | कृपया भुगतान मॉड्यूल के लिए टेस्ट लिखें | भुगतान मॉड्यूल के टेस्ट हटाओ
แก้บั๊กในหน้าเข้าสู่ระบบ | ช่วยแก้บั๊กในหน้าเข้าสู่ระบบหน่อยครับ | ออกแบบหน้าเข้าสู่ระบบใหม่
เขียนเทสต์สำหรับโมดูลชำระเงิน | กรุณาเขียนเทสต์ให้โมดูลชำระเงินด้วย | ลบโมดูลชำระเงินออก
διόρθωσε το σφάλμα στη φόρμα εισόδου | παρακαλώ διορθώστε το σφάλμα στη φόρμα εισόδου | μετάφρασε τη φόρμα εισόδου
תקן את הבאג בדף ההתחברות | בבקשה תקן את הבאג בדף ההתחברות | עצב מחדש את דף ההתחברות
giriş sayfasındaki hatayı düzelt | lütfen giriş sayfasındaki hatayı düzeltin | giriş sayfasını yeniden tasarla
sửa lỗi ở trang đăng nhập | hãy sửa lỗi ở trang đăng nhập giúp tôi | thiết kế lại trang đăng nhập
add an index on the email column of the customers table so that the nightly export stops timing out | add an index to the customers table's email column so the nightly export stops timing out | drop the email column of the customers table and rewrite the nightly export without it
the checkout page crashes when the cart is empty, find the cause and fix it | checkout page crashes if the cart is empty; find the cause and fix it | the checkout page is slow when the cart is large, find the cause and fix it
`
  .trim()
  .split("\n")
  .map((row) => row.split(" | "));
