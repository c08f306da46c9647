"""The page's main path in Firefox: on loopback, and behind nginx as the manual sets it up."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support import expected_conditions as expected
from selenium.webdriver.support.wait import WebDriverWait

from browser import running_board
from conftest import SOURCE, eventually
from tls import free_port, is_listening, make_certificate

TITLE = "#details [data-field=title] :is(input, textarea)"
# What a distribution's nginx.conf has around a site, with every path in the test's own folder.
NGINX_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    {site}
}}
"""


class Firefox:
    """A stock Firefox, which Playwright cannot drive. Elements are named by CSS selectors."""

    def __init__(self, driver):
        self.driver = driver
        self.wait = WebDriverWait(driver, 30, ignored_exceptions=[StaleElementReferenceException])

    def find(self, selector):
        return self.wait.until(expected.visibility_of_element_located((By.CSS_SELECTOR, selector)))

    def press(self, name):
        button = (By.XPATH, f"//button[normalize-space() = '{name}']")
        self.wait.until(expected.element_to_be_clickable(button)).click()

    def expect_text(self, selector, text):
        self.wait.until(expected.text_to_be_present_in_element((By.CSS_SELECTOR, selector), text))

    def expect_gone(self, selector):
        self.wait.until(expected.invisibility_of_element_located((By.CSS_SELECTOR, selector)))


@pytest.fixture
def firefox(world):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.accept_insecure_certs = True
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"), env=world.env)) as driver:
        yield Firefox(driver)


def walk_main_path(world, firefox, url, token):
    world.run("workban", "task", "create", "Checkout")
    firefox.driver.get(url)
    if token:
        firefox.find("#sign-in input[type=password]").send_keys(token, Keys.ENTER)
    firefox.expect_text(".card", "Checkout")

    firefox.press("New task")
    firefox.find("#create [name=title]").send_keys("Cart", Keys.ENTER)
    firefox.expect_gone("#create")
    firefox.find('.card[data-number="2"]').click()
    title = firefox.find(TITLE)
    eventually(lambda: title.get_property("value"), "Cart")
    title.send_keys(Keys.END, " with VAT", Keys.ENTER)
    eventually(lambda: world.show(2)["title"], "Cart with VAT")
    firefox.driver.back()
    firefox.expect_gone("#details")

    world.run("workban", "task", "start", "2", "--session", "s1")
    world.hook("state", "UserPromptSubmit")
    firefox.expect_text('.card[data-number="2"]', "Working")

    if token:
        # A second document, so that Back finds the first in the browser's cache of earlier pages.
        firefox.driver.get(f"{url}&q=Checkout")
        firefox.expect_text(".card", "Checkout")
        firefox.press("Sign out")
        firefox.find("#sign-in")
        firefox.driver.back()
        eventually(lambda: "q=" in firefox.driver.current_url, False)
        firefox.find("#sign-in")
        assert "Checkout" not in firefox.driver.page_source


@pytest.mark.parametrize("kind", ["local", "server"])
def test_on_loopback(world, firefox, kind):
    with running_board(world, kind) as (url, token):
        walk_main_path(world, firefox, url, token)


@contextmanager
def nginx_in_front_of(server, world):
    """Runs the manual's site, with the test's port, certificate and server. Gives its address."""
    port = free_port()
    site = re.search(r"```nginx\n(.*?)```", (SOURCE / "docs/server.md").read_text(), re.DOTALL)[1]
    for shown, ours in [
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("/etc/ssl/board.example", f"{world.home}/site"),
        ("http://127.0.0.1:7420", server),
    ]:
        assert shown in site
        site = site.replace(shown, ours)
    (world.home / "nginx.conf").write_text(NGINX_CONFIG.format(site=site))

    with subprocess.Popen(["nginx", "-p", world.home, "-c", "nginx.conf", "-e", "stderr"], env=world.env) as nginx:
        try:
            eventually(lambda: is_listening(port), True)
            yield f"https://127.0.0.1:{port}"
        finally:
            nginx.terminate()


def test_behind_nginx(world, firefox):
    world.env["SSL_CERT_FILE"] = str(make_certificate(world))
    token = world.run("workban", "token", "create", "dev").split()[0]

    with world.listening("serve", "--listen", "127.0.0.1:0") as server, nginx_in_front_of(server, world) as front:
        world.run("workban", "login", front, "--token-stdin", stdin=token)
        world.run("workban", "init", "--server", front)
        url = world.run("workban", "board", "--no-open").split()[-1]
        walk_main_path(world, firefox, url, token)

        # This is more than the 1 MB that nginx takes by default.
        rows = "".join(f"Large {index},L-{index},{'x' * 20_000}\n" for index in range(100))
        world.run("workban", "task", "import", stdin=f"Title,ID,Description\n{rows}")
        assert world.show(102)["title"] == "Large 99"
